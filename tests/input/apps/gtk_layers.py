"""A GTK 3 window with a button over a text, a button over a button, a pop-over and a menu."""

from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk


def note(widget):
    with Path("pressed").open("a") as file:
        file.write(widget.get_label() + "\n")


def button(label, **options):
    made = Gtk.Button(label=label, **options)
    made.connect("clicked", note)
    return made


def over(below, above):
    overlay = Gtk.Overlay(child=below)
    overlay.add_overlay(above)
    return overlay


menu = Gtk.Menu()
for number in range(12):
    menu.append(Gtk.MenuItem(label="Harbour" if number == 11 else f"Entry {number}"))
bar = Gtk.MenuBar()
bar.append(Gtk.MenuItem(label="Places", submenu=menu))
popover = Gtk.Popover(child=button("Inside", visible=True))
centred = {"halign": Gtk.Align.CENTER, "valign": Gtk.Align.CENTER}

box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
box.add(bar)
box.add(Gtk.MenuButton(label="More", popover=popover))
box.add(over(Gtk.TextView(height_request=70), button("Floating", **centred)))
box.add(over(button("Buried"), button("Lid")))
box.add(over(button("Wide"), button("Badge", **centred)))
window = Gtk.Window(title="Layers", child=box, default_width=400)
window.show_all()
Gtk.main()
