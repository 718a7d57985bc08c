"""Settings in Qt whose model hears only of a user's edits. The argument is the major version."""

import sys
from importlib import import_module

from state import count, report

Qt = import_module(f"PyQt{sys.argv[1]}.QtCore").Qt
G = import_module(f"PyQt{sys.argv[1]}.QtGui")
W = import_module(f"PyQt{sys.argv[1]}.QtWidgets")

application = W.QApplication(["settings"])
window = W.QDialog(windowTitle="Settings", minimumWidth=420)
form = W.QFormLayout(window)


def add(name, widget):
    widget.setAccessibleName(name)
    form.addRow(name, widget)
    return widget


def field(name, text=""):
    line = add(name, W.QLineEdit(text))
    line.textEdited.connect(lambda text: report(f"{name} edited", text))
    line.editingFinished.connect(lambda: report(name, line.text()))
    line.returnPressed.connect(lambda: report("entered", line.text()))
    return line


def open_jump():
    """A field that is there only while it has the focus."""
    jump = add("Jump", W.QLineEdit())
    jump.returnPressed.connect(lambda: report("Jump", jump.text()))
    jump.editingFinished.connect(jump.hide)
    jump.setFocus()


def checkable(item):
    item.setCheckState(Qt.CheckState.Unchecked)
    return item


def fill_recent():
    recent.clear()
    recent.addAction("plan.txt", lambda: count("reopened"))


bar = W.QMenuBar()
form.setMenuBar(bar)
tools = bar.addMenu("Tools")
late = tools.addAction("Check", lambda: count("checked"))
late.setEnabled(False)
tools.aboutToShow.connect(lambda: late.setEnabled(True))
wrap = tools.addAction("Wrap")
wrap.setCheckable(True)
wrap.triggered.connect(lambda on: report("wrap", on))
recent = tools.addMenu("Recent")
recent.addAction("Empty").setEnabled(False)
recent.aboutToShow.connect(fill_recent)

field("Host", "old")
field("Key").setEchoMode(W.QLineEdit.EchoMode.Password)
pin = field("Pin")
pin.setEchoMode(W.QLineEdit.EchoMode.Password)
pin.setValidator(G.QIntValidator())
port = add("Port", W.QSpinBox(maximum=9999))
port.editingFinished.connect(lambda: report("Port", port.text()))
fixed = add("Fixed", W.QLineEdit("kept"))
fixed.editingFinished.connect(lambda: fixed.setText("kept"))
field("Town").setCompleter(W.QCompleter(["Lyon", "Lucerne"]))
gain = add("Gain", W.QSlider(Qt.Orientation.Horizontal, maximum=100))
gain.actionTriggered.connect(lambda _: report("Gain", gain.sliderPosition()))
gain.sliderReleased.connect(lambda: report("Gain released", gain.value()))
offset = add("Offset", W.QScrollBar(Qt.Orientation.Horizontal, maximum=100))
offset.actionTriggered.connect(lambda _: report("Offset", offset.sliderPosition()))
form.addRow(W.QPushButton("Apply", default=True, clicked=lambda: count("applied")))
form.addRow(W.QPushButton("Go to", clicked=open_jump))

tree = add("Options", W.QTreeWidget(headerHidden=True, maximumHeight=70))
for name in "Fast", "Safe":
    W.QTreeWidgetItem(tree, [name]).setCheckState(0, Qt.CheckState.Unchecked)
tree.itemChanged.connect(
    lambda item: report(item.text(0), item.checkState(0) == Qt.CheckState.Checked)
)
days = add("Days", W.QListWidget(maximumHeight=70))
table = add("Parts", W.QTableWidget(2, 2, maximumHeight=110))
for row, (day, part) in enumerate([("Monday", "Axle"), ("Friday", "Brake")]):
    days.addItem(checkable(W.QListWidgetItem(day)))
    table.setItem(row, 0, checkable(W.QTableWidgetItem(part)))
    table.setItem(row, 1, W.QTableWidgetItem("2"))
for view in days, table:
    view.itemChanged.connect(
        lambda item: report(item.text(), item.checkState() == Qt.CheckState.Checked)
    )
window.show()
application.exec()
