#!/usr/bin/python3
"""Shows a splash screen of each kind in turn, and then its window. Notes each start."""

from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

with Path("starts").open("a") as file:
    file.write("start\n")

windows = [
    Gtk.Window(
        title="Loading", child=Gtk.Label(label="Loading"), type_hint="splashscreen"
    ),
    Gtk.Window(
        title="Loading", child=Gtk.Label(label="Still loading"), decorated=False
    ),
    Gtk.Window(title="Studio", child=Gtk.Button(label="Paint")),
]


def advance():
    windows[1].show_all()
    windows.pop(0).destroy()
    return len(windows) > 1


windows[0].show_all()
GLib.timeout_add(500, advance)
Gtk.main()
