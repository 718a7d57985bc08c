"""A GTK window with masked entries. SIGUSR1 hides or shows it, as a tray icon would."""

import signal
import sys
from pathlib import Path

import gi

gi.require_version("Gtk", sys.argv[1])
from gi.repository import GLib, Gtk

GLib.set_prgname("vault")
window = Gtk.Window(title="Vault")
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
eye = Gtk.CheckButton(label="Eye")
entries = {
    name: Gtk.Entry(placeholder_text=name, text=text, visibility=name == "Town")
    for name, text in [("Mine", "own-Xylophone"), ("Empty", ""), ("Town", "")]
}


def show_or_hide():
    window.set_visible(not window.get_visible())
    return True


eye.connect("toggled", lambda _: entries["Mine"].set_visibility(eye.get_active()))
for name, entry in entries.items():
    entry.connect(
        "changed", lambda it, file: file.write_text(it.get_text()), Path(name)
    )
if Gtk.get_major_version() == 3:
    for widget in [*entries.values(), eye]:
        column.add(widget)
    window.add(column)
    window.show_all()
else:
    for widget in [*entries.values(), eye]:
        column.append(widget)
    window.set_child(column)
    window.present()
GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGUSR1, show_or_hide)
GLib.MainLoop().run()
