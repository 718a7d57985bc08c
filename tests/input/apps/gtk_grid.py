"""A GTK 4 grid that recycles its cells, and writes down the selected one."""

from pathlib import Path

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk

names = Gtk.StringList.new([f"Photo {number:02}" for number in range(1, 61)])
selection = Gtk.SingleSelection(model=names)
selection.connect(
    "notify::selected",
    lambda *_: Path("selected").write_text(selection.get_selected_item().get_string()),
)
factory = Gtk.SignalListItemFactory()
factory.connect("setup", lambda _, item: item.set_child(Gtk.Label(height_request=90)))
factory.connect(
    "bind", lambda _, item: item.get_child().set_label(item.get_item().get_string())
)
grid = Gtk.GridView(model=selection, factory=factory, min_columns=4, max_columns=4)
child = Gtk.ScrolledWindow(child=grid)
Gtk.Window(title="Photos", child=child, default_width=500, default_height=400).present()
GLib.MainLoop().run()
