"""A list that changes under its user, and writes down all that is done to it.

Usage: ledger.py gtk3|gtk4|qt NAME FILE
"""

import itertools
import sys

toolkit, name, path = sys.argv[1:]
numbers = itertools.count()
items = []


def note(line):
    with open(path, "a") as ledger:
        ledger.write(line + "\n")


def add_item():
    label = f"Item {name}-{next(numbers)}"
    items.append(add_button(label, lambda: note(f"press {label}")))


def rotate():
    remove(items.pop(0))
    add_item()


def fill():
    for letter in "AB":
        field = f"Field {name}-{letter}"
        add_field(field, lambda text, field=field: note(f"text {field} {text}"))
    add_button("Rotate", rotate)
    for _ in range(6):
        add_item()


if toolkit == "qt":
    from PyQt5 import QtWidgets

    def add_button(label, pressed):
        button = QtWidgets.QPushButton(label)
        button.clicked.connect(lambda: pressed())
        column.insertWidget(0, button)
        return button

    def add_field(label, changed):
        field = QtWidgets.QLineEdit(accessibleName=label)
        field.textChanged.connect(changed)
        column.addWidget(field)

    def remove(button):
        button.deleteLater()

    app = QtWidgets.QApplication([name])
    window = QtWidgets.QWidget(windowTitle=name)
    column = QtWidgets.QVBoxLayout(window)
    fill()
    window.show()
    app.exec()
else:
    import gi

    gi.require_version("Gtk", f"{toolkit[-1]}.0")
    from gi.repository import GLib, Gtk

    def put_on_top(widget):
        if toolkit == "gtk4":
            column.prepend(widget)
        else:
            column.add(widget)
            column.reorder_child(widget, 0)
            widget.show()
        return widget

    def add_button(label, pressed):
        button = Gtk.Button(label=label)
        button.connect("clicked", lambda _: pressed())
        return put_on_top(button)

    def add_field(label, changed):
        field = put_on_top(Gtk.Entry())
        field.connect("changed", lambda _: changed(field.get_text()))
        if toolkit == "gtk4":
            field.update_property([Gtk.AccessibleProperty.LABEL], [label])
        else:
            field.get_accessible().set_name(label)

    def remove(button):
        if toolkit == "gtk4":
            column.remove(button)
        else:
            button.destroy()

    GLib.set_prgname(name)
    column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, visible=True)
    window = Gtk.Window(title=name, child=column)
    fill()
    window.present()
    GLib.MainLoop().run()
