"""A window with a clock, a progress bar and a stream, in GTK 3, GTK 4 or Qt 5."""

import itertools
import sys

from state import count, report, state

TITLE = "Restless"


def run(ui):
    """Builds the window from a toolkit's widgets, and runs it."""
    seconds, percent, entries = (itertools.count(1) for _ in range(3))

    def answer():
        set_result(f"Answer to press {state['presses']}")

    def toast():
        set_status("The disk is full")
        ui.after(1200, lambda: (set_status(""), report("toasted", True)))

    def every(period, change):
        ui.after(period, lambda: (every(period, change), change()))

    for name, reaction in {
        "Dead": lambda: None,
        "Now": answer,
        "Soon": lambda: ui.after(450, answer),
        "Toast": lambda: ui.after(1500, toast),
    }.items():
        ui.button(name, lambda reaction=reaction: (count("presses"), reaction()))
    set_result, set_clock, set_bar = ui.label(), ui.label(), ui.progress_bar()
    add_entry, set_status = ui.stream(), ui.status_bar()
    for number in itertools.islice(entries, 3):
        add_entry(f"Entry {number}")
    every(1000, lambda: set_clock("{}:{:02}".format(*divmod(next(seconds), 60))))
    every(100, lambda: set_bar(next(percent) % 100))
    every(300, lambda: add_entry(f"Entry {next(entries)}"))
    ui.show()


class Gtk:
    def __init__(self, version):
        import gi

        gi.require_version("Gtk", f"{version}.0")
        from gi.repository import GLib, Gtk

        self.gtk, self.glib = Gtk, GLib
        self.window = Gtk.Window(title=TITLE, default_width=300, default_height=500)
        self.box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
        (self.window.add if version == "3" else self.window.set_child)(self.box)

    def put(self, widget, box=None):
        box = box or self.box
        (box.add if hasattr(box, "add") else box.append)(widget)
        widget.show()
        return widget

    def after(self, delay, work):
        self.glib.timeout_add(delay, lambda: work() and False)

    def button(self, name, work):
        button = self.put(self.gtk.Button(label=name, tooltip_text=f"About {name}"))
        button.connect("clicked", lambda _: work())

    def label(self):
        return self.put(self.gtk.Label()).set_text

    def progress_bar(self):
        bar = self.put(self.gtk.ProgressBar())
        return lambda percent: bar.set_fraction(percent / 100)

    def stream(self):
        box = self.put(self.gtk.Box(orientation=self.gtk.Orientation.VERTICAL))
        shown = []

        def add(text):
            shown.append(self.put(self.gtk.Label(label=text), box))
            if len(shown) > 5:
                box.remove(shown.pop(0))

        return add

    def status_bar(self):
        bar = self.put(self.gtk.Statusbar())
        return lambda text: bar.push(0, text)

    def show(self):
        self.box.show()
        self.window.present()
        self.glib.MainLoop().run()


class Qt:
    def __init__(self):
        from PyQt5 import QtCore, QtWidgets

        self.qt, self.timer = QtWidgets, QtCore.QTimer
        self.app = QtWidgets.QApplication([])
        self.window = QtWidgets.QMainWindow(windowTitle=TITLE)
        self.window.setCentralWidget(QtWidgets.QWidget())
        self.box = QtWidgets.QVBoxLayout(self.window.centralWidget())

    def put(self, widget):
        self.box.addWidget(widget)
        return widget

    def after(self, delay, work):
        self.timer.singleShot(delay, work)

    def button(self, name, work):
        button = self.put(self.qt.QPushButton(name, toolTip=f"About {name}"))
        button.clicked.connect(lambda: work())

    def label(self):
        return self.put(self.qt.QLabel()).setText

    def progress_bar(self):
        return self.put(self.qt.QProgressBar()).setValue

    def stream(self):
        entries = self.put(self.qt.QListWidget())

        def add(text):
            entries.addItem(text)
            if entries.count() > 5:
                entries.takeItem(0)

        return add

    def status_bar(self):
        return self.window.statusBar().showMessage

    def show(self):
        self.window.show()
        self.app.exec()


run(Qt() if sys.argv[1] == "qt" else Gtk(sys.argv[1]))
