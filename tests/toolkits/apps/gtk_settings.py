"""Settings in GTK whose model hears only of a user's edits. The argument is the major version."""

import sys

import gi
from state import count, report

FOUR = sys.argv[1] == "4"
gi.require_version("Gtk", f"{sys.argv[1]}.0")
from gi.repository import GLib, Gtk

window = Gtk.Window(title="Settings", default_width=420)
form = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
(window.set_child if FOUR else window.add)(form)


def add(name, widget):
    row = Gtk.Box()
    widget.set_hexpand(True)
    for part in Gtk.Label(label=name, mnemonic_widget=widget), widget:
        (row.append if FOUR else row.add)(part)
    (form.append if FOUR else form.add)(row)
    return widget


def on_leaving(widget, handler):
    if FOUR:
        focus = Gtk.EventControllerFocus()
        focus.connect("leave", lambda _: handler())
        widget.add_controller(focus)
    else:
        widget.connect("focus-out-event", lambda *_: handler())


def field(name, **properties):
    entry = add(name, Gtk.Entry(activates_default=True, **properties))
    on_leaving(entry, lambda: report(name, entry.get_text()))
    entry.connect("activate", lambda _: report("entered", entry.get_text()))
    return entry


def track(name, widget):
    add(name, widget).connect(
        "change-value", lambda _, _how, value: report(name, round(value))
    )


def store(*rows):
    made = Gtk.TreeStore(*map(type, rows[0]))
    for row in rows:
        made.append(None, row)
    return made


def open_jump():
    """A field that is there only while it has the focus."""
    jump = add("Jump", Gtk.Entry())
    row = jump.get_parent()
    jump.connect("activate", lambda _: report("Jump", jump.get_text()))
    on_leaving(jump, lambda: row.set_visible(False))
    if not FOUR:
        row.show_all()
    jump.grab_focus()


def add_parts():
    parts = store(("Axle", False, "2"), ("Brake", False, "4"))
    view = Gtk.TreeView(model=parts)
    box, amount = Gtk.CellRendererToggle(), Gtk.CellRendererText(editable=True)

    def change(path, column, value):
        parts[path][column] = value
        report(parts[path][0], list(parts[path])[1:])

    box.connect("toggled", lambda _, path: change(path, 1, not parts[path][1]))
    amount.connect("edited", lambda _, path, text: change(path, 2, text))
    view.append_column(Gtk.TreeViewColumn("Part", Gtk.CellRendererText(), text=0))
    view.append_column(Gtk.TreeViewColumn("Use", box, active=1))
    view.append_column(Gtk.TreeViewColumn("Count", amount, text=2))
    form.add(view)


def add_menus():
    bar, title, menu = Gtk.MenuBar(), Gtk.MenuItem(label="Tools"), Gtk.Menu()
    late, wrap = Gtk.MenuItem(label="Check"), Gtk.CheckMenuItem(label="Wrap")
    late.set_sensitive(False)
    late.connect("activate", lambda _: count("checked"))
    wrap.connect("toggled", lambda _: report("wrap", wrap.get_active()))
    recent, files = Gtk.MenuItem(label="Recent"), Gtk.Menu()

    def fill(_):
        for old in files.get_children():
            old.destroy()
        item = Gtk.MenuItem(label="plan.txt", visible=True)
        item.connect("activate", lambda _: count("reopened"))
        files.add(item)

    files.add(Gtk.MenuItem(label="Empty", sensitive=False))
    recent.set_submenu(files)
    recent.connect("select", fill)
    menu.connect("show", lambda _: late.set_sensitive(True))
    menu.connect("hide", lambda _: GLib.idle_add(late.set_sensitive, False))
    for item in late, wrap, recent:
        menu.add(item)
    title.set_submenu(menu)
    bar.add(title)
    form.add(bar)


if not FOUR:
    add_menus()
field("Host", text="old")
field("Key", visibility=False)
port = add("Port", Gtk.SpinButton.new_with_range(0, 9999, 1))
on_leaving(port, lambda: report("Port", port.get_text()))
fixed = add("Fixed", Gtk.Entry(text="kept"))
on_leaving(fixed, lambda: fixed.set_text("kept"))
town = field("Town")
town.set_completion(
    Gtk.EntryCompletion(model=store(("Lyon",), ("Lucerne",)), inline_completion=True)
)
town.get_completion().set_text_column(0)
track("Gain", Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1))
bar = Gtk.Scrollbar(
    adjustment=Gtk.Adjustment(upper=110, page_size=10, step_increment=1)
)
if not FOUR:
    track("Offset", bar)
apply, go = Gtk.Button(label="Apply"), Gtk.Button(label="Go to")
apply.connect("clicked", lambda _: count("applied"))
go.connect("clicked", lambda _: open_jump())
for button in apply, go:
    (form.append if FOUR else form.add)(button)
if FOUR:
    window.set_default_widget(apply)
    window.present()
else:
    apply.set_can_default(True)
    apply.grab_default()
    add_parts()
    window.show_all()
GLib.MainLoop().run()
