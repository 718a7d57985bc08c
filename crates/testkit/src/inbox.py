"""A small GTK mail window that records all that is done to it. `inbox.rs` drives it."""

import json
import sys
import time
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, GLib, Gtk

NAME, TITLE, NOTE = sys.argv[1:]
GLib.set_prgname(NAME)
GLib.set_application_name(NAME)
Gdk.set_program_class(NAME)

window = Gtk.Window(title=TITLE, default_width=420)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=4)
window.add(column)
buttons = {}


def record(kind, value):
    with open(f"{NAME}.record", "a") as file:
        file.write(json.dumps([kind, str(value)]) + "\n")


def add_field(name, widget):
    widget.get_accessible().set_name(name)
    column.add(widget)
    return widget


def add_buttons(*labels):
    row = Gtk.Box(homogeneous=True)
    column.add(row)
    for label in labels:
        button = buttons[label] = Gtk.Button(label=label)
        button.connect("clicked", on_press)
        row.add(button)


def on_press(control):
    label = control.get_label()
    record("pressed", label)
    status.set_text(f"Last: {label}")
    if label == "Fetch":
        while not Path("fetched").exists():
            time.sleep(0.05)
    if label == "Leave":
        confirm()


def confirm():
    dialog = Gtk.MessageDialog(
        transient_for=window, modal=True, title="Confirm", text="Delete this draft?"
    )
    dialog.add_buttons("No", 0, "Yes", 1)
    dialog.set_default_response(1)
    dialog.connect("response", lambda _, yes: record("confirmed", bool(yes)))
    dialog.connect("response", lambda *_: dialog.destroy())
    dialog.show()


def on_command(*_):
    command, *words = json.loads(sys.stdin.readline())
    if command == "rename":
        buttons[words[0]].set_label(words[1])
    elif command == "remove":
        buttons[words[0]].destroy()
    elif command == "prepend":
        senders.prepend(words)
    elif command == "focus":
        buttons[words[0]].grab_focus()
    elif command == "note":
        note.set_text(words[0])
    # Input that was sent before this command is handled before it is acknowledged.
    Gdk.Display.get_default().sync()
    GLib.idle_add(record, "done", command, priority=GLib.PRIORITY_LOW)
    return True


shortcuts = Gtk.AccelGroup()
window.add_accel_group(shortcuts)
menu = Gtk.Menu()
for label, shortcut in [("Flag", "<Control>g"), ("Delete", "<Control>d")]:
    item = Gtk.MenuItem(label=label)
    key, modifiers = Gtk.accelerator_parse(shortcut)
    item.add_accelerator("activate", shortcuts, key, modifiers, Gtk.AccelFlags.VISIBLE)
    item.connect("activate", on_press)
    menu.add(item)
    buttons[f"Message > {label}"] = item
menubar = Gtk.MenuBar()
menubar.add(Gtk.MenuItem(label="Message", submenu=menu))
column.add(menubar)

note = Gtk.Label(label=NOTE)
column.add(note)

subject = add_field("Subject", Gtk.Entry(activates_default=True))
subject.connect("changed", lambda entry: record("subject", entry.get_text()))
pin = add_field("PIN", Gtk.Entry(visibility=False))
pin.connect("changed", lambda entry: record("pin", entry.get_text()))

senders = Gtk.ListStore(str)
for sender in ["Ada", "Grace", "Edsger"]:
    senders.append([sender])
table = Gtk.TreeView(model=senders, headers_visible=False, height_request=140)
table.append_column(Gtk.TreeViewColumn("Sender", Gtk.CellRendererText(), text=0))
table.connect("row-activated", lambda _, row, __: record("chosen", senders[row][0]))
table.get_selection().connect(
    "changed",
    lambda selection: selection.selected_foreach(
        lambda _, row, __: record("chosen", senders[row][0])
    ),
)
add_field("Senders", table)

add_buttons("Open Ada", "Open Grace")
add_buttons("Reply", "Reply", "Archive")
add_buttons("Star", "Fetch", "Leave", "Delete")
buttons["Archive"].set_sensitive(False)
buttons["Delete"].set_can_default(True)
buttons["Delete"].grab_default()

status = Gtk.Label(label="Ready")
column.add(status)

window.connect("key-press-event", lambda _, key: record("down", key.hardware_keycode))
window.connect("key-release-event", lambda _, key: record("up", key.hardware_keycode))
window.connect("destroy", Gtk.main_quit)
GLib.io_add_watch(sys.stdin, GLib.PRIORITY_DEFAULT, GLib.IO_IN, on_command)
window.show_all()
subject.grab_focus()
Gtk.main()
