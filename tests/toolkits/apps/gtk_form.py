"""The order form in GTK. The argument is the major version."""

import sys

import gi
from state import DEPTH, ROWS, SIZES, STOCK, count, report

FOUR = sys.argv[1] == "4"
gi.require_version("Gtk", f"{sys.argv[1]}.0")
from gi.repository import Gio, Gtk


def box(*children, vertical=False):
    made = Gtk.Box(orientation=Gtk.Orientation(int(vertical)), spacing=4)
    for child in children:
        (made.append if FOUR else made.add)(child)
    return made


def holding(parent, child):
    (parent.set_child if FOUR else parent.add)(child)
    return parent


def scrolled(child, height):
    return holding(Gtk.ScrolledWindow(height_request=height, hexpand=True), child)


def labelled(text, widget, shown=None):
    label = Gtk.Label(label=text, mnemonic_widget=widget)
    return box(label, shown or widget)


def watch(widget, signal, key, value):
    widget.connect(signal, lambda *_: report(key, value()))
    return widget


def button(text, handler):
    made = Gtk.Button(label=text)
    made.connect("clicked", lambda _: handler())
    return made


def run_modal(dialog, accepted):
    def finish(_, response):
        if response == Gtk.ResponseType.OK:
            accepted()
        dialog.destroy()

    dialog.add_buttons("Cancel", Gtk.ResponseType.CANCEL, "OK", Gtk.ResponseType.OK)
    dialog.set_default_response(Gtk.ResponseType.OK)
    if FOUR:
        dialog.connect("response", finish)
        dialog.present()
    else:
        dialog.show_all()
        finish(dialog, dialog.run())


def ask(window):
    dialog = Gtk.Dialog(title="Question", transient_for=window, modal=True)
    answer = Gtk.Entry()
    area = dialog.get_content_area()
    (area.append if FOUR else area.add)(labelled("Answer", answer))
    run_modal(dialog, lambda: report("answer", answer.get_text()))


def save(window):
    dialog = Gtk.FileChooserDialog(title="Save order", transient_for=window, modal=True)
    dialog.set_action(Gtk.FileChooserAction.SAVE)
    run_modal(dialog, lambda: report("file", dialog.get_file().get_basename()))


def table(titles, rows):
    store = Gtk.ListStore(*[str] * len(titles))
    for row in rows:
        store.append(row)
    view = Gtk.TreeView(model=store, headers_visible=len(titles) > 1)
    for index, title in enumerate(titles):
        view.append_column(
            Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=index)
        )
    return view


def long_list():
    if not FOUR:
        view = table(["Rows"], [[row] for row in ROWS])
        watch(view, "cursor-changed", "row", lambda: ROWS[view.get_cursor()[0][0]])
        return view
    selection = Gtk.SingleSelection(model=Gtk.StringList.new(ROWS))
    watch(selection, "selection-changed", "row", lambda: ROWS[selection.get_selected()])
    factory = Gtk.SignalListItemFactory()
    factory.connect("setup", lambda _, item: item.set_child(Gtk.Label()))
    factory.connect(
        "bind", lambda _, item: item.get_child().set_text(ROWS[item.get_position()])
    )
    return Gtk.ListView(model=selection, factory=factory)


def drop_down_row():
    """A drop-down as GNOME's settings have them."""
    gi.require_version("Adw", "1")
    from gi.repository import Adw

    units = ["Metric", "Imperial"]
    row = Adw.ComboRow(title="Units", model=Gtk.StringList.new(units))
    watch(row, "notify::selected", "units", lambda: units[row.get_selected()])
    rows = Gtk.ListBox()
    rows.append(row)
    return rows


def menus(app, window):
    for name, handler in [
        ("save", lambda: save(window)),
        ("export", lambda: count("exported")),
    ]:
        action = Gio.SimpleAction(name=name)
        action.connect("activate", lambda *_, handler=handler: handler())
        app.add_action(action)
    app.set_accels_for_action("app.save", ["<Control>s"])
    bar, file, export = Gio.Menu(), Gio.Menu(), Gio.Menu()
    export.append("As text", "app.export")
    file.append("Save…", "app.save")
    file.append_submenu("Export", export)
    bar.append_submenu("File", file)
    app.set_menubar(bar)


def build(app):
    window = Gtk.ApplicationWindow(
        application=app, title="Order form", show_menubar=True
    )
    window.set_default_size(460, -1)
    menus(app, window)
    name, notes, gift = Gtk.Entry(), Gtk.TextView(), Gtk.CheckButton(label="Gift")
    secret = Gtk.PasswordEntry() if FOUR else Gtk.Entry(visibility=False)
    volume = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
    volume.set_hexpand(True)
    amount = Gtk.SpinButton.new_with_range(0, 99, 1)
    text = notes.get_buffer()
    if FOUR:
        size = Gtk.DropDown.new_from_strings(SIZES)
        watch(size, "notify::selected", "size", lambda: SIZES[size.get_selected()])
    else:
        size = Gtk.ComboBoxText()
        for option in SIZES:
            size.append_text(option)
        size.set_active(0)
        watch(size, "changed", "size", size.get_active_text)
    watch(name, "changed", "name", name.get_text)
    watch(secret, "changed", "secret", secret.get_text)
    watch(text, "changed", "notes", lambda: text.props.text)
    watch(gift, "toggled", "gift", gift.get_active)
    watch(volume, "value-changed", "volume", lambda: round(volume.get_value()))
    watch(amount, "value-changed", "amount", amount.get_value_as_int)
    locked = button("Locked", lambda: count("locked"))
    locked.set_sensitive(False)
    deep = Gtk.Label(label="deep.txt")
    for _ in range(DEPTH):
        deep = box(deep)
    lines = [Gtk.Label(label=f"Term {number}") for number in range(40)]
    terms = box(*lines, button("Agree", lambda: count("agreed")), vertical=True)
    billing = box(
        box(Gtk.Label(label="Billing page"), deep),
        box(scrolled(long_list(), 110), scrolled(terms, 110)),
        drop_down_row() if FOUR else table(["Part", "Count", "Made of"], STOCK),
        vertical=True,
    )
    tabs = Gtk.Notebook()
    tabs.append_page(billing, Gtk.Label(label="Billing"))
    tabs.append_page(Gtk.Label(label="Shipping page"), Gtk.Label(label="Shipping"))
    tabs.connect("switch-page", lambda _, _page, index: report("tab", index))
    form = box(
        box(labelled("Name", name), labelled("Secret", secret)),
        labelled("Notes", notes, scrolled(notes, 50)),
        box(gift, labelled("Size", size), labelled("Amount", amount)),
        labelled("Volume", volume),
        box(
            button("Send", lambda: count("sent")),
            locked,
            button("Ask", lambda: ask(window)),
        ),
        tabs,
        vertical=True,
    )
    holding(window, form)
    (window.present if FOUR else window.show_all)()


application = Gtk.Application(flags=Gio.ApplicationFlags.NON_UNIQUE)
application.connect("activate", build)
application.run([])
