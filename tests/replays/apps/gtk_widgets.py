"""The widgets that `window.py` draws with, in GTK 3."""

import sys
from collections.abc import Callable

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, GLib, Gtk

window = Gtk.Window(title="Office", default_width=1100, default_height=900)


def label(text: str) -> Gtk.Widget:
    return Gtk.Label(label=text, xalign=0)


def set_text(widget: Gtk.Label, text: str) -> None:
    widget.set_text(text)


def button(text: str, pressed: Callable[[], None]) -> Gtk.Widget:
    made = Gtk.Button(label=text, halign=Gtk.Align.START)
    made.connect("clicked", lambda _: pressed())
    return made


def check(text: str, toggled: Callable[[bool], None]) -> Gtk.Widget:
    made = Gtk.CheckButton(label=text)
    made.connect("toggled", lambda _: toggled(made.get_active()))
    return made


def field(text: str, value: str, edited: Callable[[str], None]) -> Gtk.Widget:
    entry = Gtk.Entry(text=value)
    entry.connect("changed", lambda _: edited(entry.get_text()))
    return row([Gtk.Label(label=text, mnemonic_widget=entry), entry])


def holding(container: Gtk.Container, children: list[Gtk.Widget]) -> Gtk.Widget:
    for child in children:
        container.add(child)
    return container


def row(children: list[Gtk.Widget]) -> Gtk.Widget:
    return holding(Gtk.Box(spacing=12), children)


def column(children: list[Gtk.Widget]) -> Gtk.Widget:
    return holding(Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=2), children)


def frame(title: str, child: Gtk.Widget) -> Gtk.Widget:
    return holding(Gtk.Frame(label=title or None), [child])


def listing(rows: list[Gtk.Widget]) -> Gtk.Widget:
    return holding(Gtk.ListBox(selection_mode=Gtk.SelectionMode.NONE), rows)


def toolbar(buttons: list[Gtk.Widget]) -> Gtk.Widget:
    return holding(Gtk.Toolbar(), [holding(Gtk.ToolItem(), [it]) for it in buttons])


def grid(rows: list[list[Gtk.Widget]]) -> Gtk.Widget:
    made = Gtk.Grid(column_spacing=12, row_spacing=2)
    for y, cells in enumerate(rows):
        for x, cell in enumerate(cells):
            made.attach(cell, x, y, 1, 1)
    return made


def chooser(
    head: list[str],
    rows: list[list[str]],
    selected: int | None,
    chosen: Callable[[int], None],
) -> Gtk.Widget:
    store = Gtk.ListStore(*[str] * len(head))
    for values in rows:
        store.append(values)
    view = Gtk.TreeView(model=store, height_request=260)
    for index, title in enumerate(head):
        view.append_column(
            Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=index)
        )
    selection = view.get_selection()
    if selected is not None:
        view.set_cursor(Gtk.TreePath(selected))
    selection.connect(
        "changed", lambda it: it.selected_foreach(lambda _, path, __: chosen(path[0]))
    )
    return view


def fill(container: Gtk.Container, child: Gtk.Widget) -> None:
    for old in container.get_children():
        old.destroy()
    container.add(child)
    child.show_all()


def show(title: str, content: Gtk.Widget) -> None:
    window.set_title(title)
    fill(window, content)


def when_idle(call: Callable[[], None]) -> None:
    """Calls after the input that was already sent has been handled."""
    Gdk.Display.get_default().sync()
    GLib.idle_add(call, priority=GLib.PRIORITY_LOW)


def run(on_input: Callable[[], None]) -> None:
    def read(*_: object) -> bool:
        on_input()
        return True

    GLib.io_add_watch(sys.stdin, GLib.PRIORITY_DEFAULT, GLib.IO_IN, read)
    window.show()
    Gtk.main()
