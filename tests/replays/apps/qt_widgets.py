"""The widgets that `window.py` draws with, in Qt 6."""

import sys
from collections.abc import Callable

from PyQt6 import QtWidgets as W
from PyQt6.QtCore import QSocketNotifier, QTimer

app = W.QApplication(["office"])
window = W.QMainWindow()


def label(text: str) -> W.QLabel:
    return W.QLabel(text)


def set_text(widget: W.QLabel, text: str) -> None:
    widget.setText(text)


def button(text: str, pressed: Callable[[], None]) -> W.QWidget:
    made = W.QPushButton(text)
    made.setMaximumWidth(140)
    made.clicked.connect(lambda: pressed())
    return made


def check(text: str, toggled: Callable[[bool], None]) -> W.QWidget:
    made = W.QCheckBox(text)
    made.toggled.connect(toggled)
    return made


def field(text: str, value: str, edited: Callable[[str], None]) -> W.QWidget:
    name, entry = label(text), W.QLineEdit(value)
    name.setBuddy(entry)
    entry.textChanged.connect(edited)
    return row([name, entry])


def holding(
    container: W.QWidget, layout: W.QBoxLayout, children: list[W.QWidget]
) -> W.QWidget:
    layout.setContentsMargins(2, 2, 2, 2)
    for child in children:
        layout.addWidget(child)
    container.setLayout(layout)
    return container


def row(children: list[W.QWidget]) -> W.QWidget:
    return holding(W.QWidget(), W.QHBoxLayout(), children)


def column(children: list[W.QWidget]) -> W.QWidget:
    return holding(W.QWidget(), W.QVBoxLayout(), children)


def frame(title: str, child: W.QWidget) -> W.QWidget:
    return holding(W.QGroupBox(title), W.QVBoxLayout(), [child])


def listing(rows: list[W.QWidget]) -> W.QWidget:
    area = W.QScrollArea()
    area.setWidgetResizable(True)
    area.setWidget(column(rows))
    return area


def toolbar(buttons: list[W.QWidget]) -> W.QWidget:
    made = W.QToolBar()
    for it in buttons:
        made.addWidget(it)
    return made


def grid(rows: list[list[W.QWidget]]) -> W.QWidget:
    made = W.QWidget()
    layout = W.QGridLayout(made)
    for y, cells in enumerate(rows):
        for x, cell in enumerate(cells):
            layout.addWidget(cell, y, x)
    return made


def chooser(
    head: list[str],
    rows: list[list[str]],
    selected: int | None,
    chosen: Callable[[int], None],
) -> W.QWidget:
    view = W.QTableWidget(len(rows), len(head))
    view.setHorizontalHeaderLabels(head)
    view.setSelectionBehavior(view.SelectionBehavior.SelectRows)
    view.setSelectionMode(view.SelectionMode.SingleSelection)
    view.setEditTriggers(view.EditTrigger.NoEditTriggers)
    for y, values in enumerate(rows):
        for x, value in enumerate(values):
            view.setItem(y, x, W.QTableWidgetItem(value))
    if selected is not None:
        view.selectRow(selected)

    def changed() -> None:
        for item in view.selectedItems()[:1]:
            chosen(item.row())

    view.itemSelectionChanged.connect(changed)
    return view


def fill(container: W.QWidget, child: W.QWidget) -> None:
    if old := container.layout().takeAt(0):
        old.widget().hide()
        old.widget().deleteLater()
    container.layout().addWidget(child)


def show(title: str, content: W.QWidget) -> None:
    window.setWindowTitle(title)
    window.setCentralWidget(column([content]))
    window.centralWidget().layout().addStretch()


def when_idle(call: Callable[[], None]) -> None:
    """Calls after the input that was already sent has been handled."""
    app.sync()
    QTimer.singleShot(0, call)


def run(on_input: Callable[[], None]) -> None:
    notifier = QSocketNotifier(sys.stdin.fileno(), QSocketNotifier.Type.Read)

    def read() -> None:
        # `when_idle` handles events, and this one must not come again meanwhile.
        notifier.setEnabled(False)
        on_input()
        notifier.setEnabled(True)

    notifier.activated.connect(read)
    window.setWindowTitle("Office")
    window.resize(1100, 900)
    window.show()
    app.exec()
