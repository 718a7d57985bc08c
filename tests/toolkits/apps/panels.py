"""Controls inside other controls, and a long grid of icons. The argument is gtk3, gtk4 or qt."""

import sys

from state import report


def gtk(version):
    import gi

    gi.require_version("Gtk", version)
    from gi.repository import GLib, Gtk

    check = Gtk.CheckButton(label="Keep a copy")
    check.connect("toggled", lambda _: report("copy", check.get_active()))
    expander = Gtk.Expander(label="Advanced", expanded=True, child=check)
    expander.connect(
        "notify::expanded", lambda *_: report("open", expander.get_expanded())
    )
    box = Gtk.Box(orientation="vertical")
    window = Gtk.Window(
        title="Panels", default_width=500, default_height=500, child=box
    )
    if version == "3.0":
        notes = Gtk.Expander(label="Notes", child=Gtk.Label(label="One\nTwo\nThree"))
        notes.connect(
            "notify::expanded", lambda *_: report("notes", notes.get_expanded())
        )
        box.add(expander)
        box.add(notes)
        window.show_all()
    else:
        factory = Gtk.SignalListItemFactory()
        factory.connect(
            "bind",
            lambda _, item: item.set_child(
                Gtk.Label(label=item.get_item().get_string())
            ),
        )
        names = Gtk.StringList.new([f"Photo {number}" for number in range(1, 2001)])
        grid = Gtk.GridView(
            model=Gtk.NoSelection(model=names), factory=factory, max_columns=4
        )
        area = Gtk.ScrolledWindow(child=grid, vexpand=True)
        area.get_vadjustment().connect(
            "value-changed", lambda bar: report("scrolled", bar.get_value() > 0)
        )
        box.append(expander)
        box.append(area)
        box.append(Gtk.TreeView(height_request=40))
        window.present()
    GLib.MainLoop().run()


def qt():
    from PyQt6.QtWidgets import (
        QApplication,
        QCheckBox,
        QGroupBox,
        QMenu,
        QMenuBar,
        QVBoxLayout,
        QWidget,
    )

    class WaryMenu(QMenu):
        """Closes at a press unless the pointer has moved in it, as Qt 6.8's menus can."""

        moves = 0

        def mouseMoveEvent(self, event):
            self.moves += 1
            super().mouseMoveEvent(event)

        def mousePressEvent(self, event):
            if self.moves > 6:
                super().mousePressEvent(event)
            else:
                self.close()

    app = QApplication([])
    check = QCheckBox("Keep a copy")
    check.toggled.connect(lambda on: report("copy", on))
    group = QGroupBox("Advanced", checkable=True)
    group.toggled.connect(lambda on: report("open", on))
    QVBoxLayout(group).addWidget(check)
    window = QWidget(windowTitle="Panels")
    menu = WaryMenu("Edit")
    menu.addAction("Tidy", lambda: report("tidied", True))
    bar = QMenuBar()
    bar.addMenu(menu)
    layout = QVBoxLayout(window)
    layout.setMenuBar(bar)
    layout.addWidget(group)
    window.show()
    app.exec()


if sys.argv[1] == "qt":
    qt()
else:
    gtk(f"{sys.argv[1][-1]}.0")
