"""Walks and places the widgets of a GTK 3 or GTK 4 app."""

import ctypes
import os
from pathlib import Path

import gi
from common import holds_middle, rectangle

IS_4 = "libgtk-4.so" in Path("/proc/self/maps").read_text()
for library in "Gtk", "GdkX11":
    gi.require_version(library, "4.0" if IS_4 else "3.0")
from gi.repository import GdkX11, Gtk  # noqa: F401

xlib = ctypes.CDLL("libX11.so.6")
xlib.XOpenDisplay.restype = ctypes.c_void_p
display = ctypes.c_void_p(xlib.XOpenDisplay(os.environ["DISPLAY"].encode()))
names = {}


def children(widget):
    found = []
    if IS_4:
        found = list(widget)
    elif isinstance(widget, Gtk.Container):
        widget.forall(found.append)
    return found


def walk(widget, mapped=True):
    if widget.get_mapped() or not mapped:
        yield widget
        for child in children(widget):
            yield from walk(child, mapped)


def windows():
    shown = [it for it in Gtk.Window.list_toplevels() if it.get_mapped()]
    return [it for it in shown if kind(it) != "TooltipWindow"]


def widgets():
    return [widget for window in windows() for widget in walk(window)]


def ancestors(widget):
    while widget := widget.get_parent():
        yield widget


def kind(widget):
    return widget.__gtype__.name.removeprefix("Gtk")


def name(widget):
    """An id from its place among the widgets, where it was first seen."""
    if widget not in names:
        parent = widget.get_parent()
        if not IS_4 and isinstance(widget, Gtk.Menu) and widget.get_attach_widget():
            place = name(widget.get_attach_widget()).partition(":")[0] + "m"
        elif parent:
            siblings = children(parent)
            place = f"{name(parent).partition(':')[0]}.{siblings.index(widget) if widget in siblings else 'x'}"
        else:
            place = kind(widget)
        names[widget] = f"{place}:{kind(widget)}"
    return names[widget]


def on_screen(window, x, y):
    screen_x, screen_y, child = ctypes.c_int(), ctypes.c_int(), ctypes.c_ulong()
    ends = (
        ctypes.c_ulong(window.get_xid()),
        ctypes.c_ulong(xlib.XDefaultRootWindow(display)),
    )
    results = map(ctypes.byref, (screen_x, screen_y, child))
    xlib.XTranslateCoordinates(display, *ends, int(x), int(y), *results)
    return screen_x.value, screen_y.value


def bounds(widget):
    if IS_4:
        native = widget.get_native()
        box, (left, top) = (
            widget.compute_bounds(native)[1],
            native.get_surface_transform(),
        )
        corner = on_screen(native.get_surface(), box.get_x() + left, box.get_y() + top)
        return rectangle(*corner, box.get_width(), box.get_height())
    window = widget.get_toplevel()
    corner = on_screen(window.get_window(), *widget.translate_coordinates(window, 0, 0))
    return rectangle(
        *corner, widget.get_allocated_width(), widget.get_allocated_height()
    )


def place(widget, part=None):
    """Where a widget or a part of it is, if a person can click there."""
    if not (widget and widget.get_mapped() and widget.is_sensitive()):
        return None
    own = bounds(widget)
    if part:
        own = rectangle(own["x"] + part[0], own["y"] + part[1], *part[2:])
    clips = [widget]
    for above in ancestors(widget):
        if isinstance(
            above, (Gtk.ScrolledWindow, Gtk.Window, Gtk.Popover, Gtk.Revealer)
        ):
            clips.append(above)
        if isinstance(above, Gtk.Popover):
            break
    return (
        own
        if own["width"] > 1 and all(holds_middle(bounds(it), own) for it in clips)
        else None
    )


def is_popup(widget):
    return isinstance(widget, Gtk.Popover) or (
        not IS_4 and isinstance(widget, Gtk.Menu)
    )


def caption(widget):
    """The first text that a widget shows."""
    for part in walk(widget, mapped=widget.get_mapped()):
        if isinstance(part, Gtk.Label) and part.get_text() and part.get_visible():
            return part.get_text()
        if isinstance(part, Gtk.CellView) and part.get_displayed_row() is not None:
            return row_text(part.get_model()[part.get_displayed_row()])
    return ""


def row_text(row):
    model = row.model
    columns = [
        it
        for it in range(model.get_n_columns())
        if model.get_column_type(it).name == "gchararray"
    ]
    return next(
        (row[it] for it in columns if row[it] and not row[it].endswith("-symbolic")), ""
    )
