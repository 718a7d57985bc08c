"""The order form in Qt. The argument is the major version."""

import sys
from importlib import import_module
from pathlib import Path

from state import DEPTH, ROWS, SIZES, STOCK, count, report

Qt = import_module(f"PyQt{sys.argv[1]}.QtCore").Qt
W = import_module(f"PyQt{sys.argv[1]}.QtWidgets")


def box(*children, vertical=False):
    made = W.QWidget()
    layout = (W.QVBoxLayout if vertical else W.QHBoxLayout)(made)
    layout.setContentsMargins(0, 0, 0, 0)
    for child in children:
        layout.addWidget(child)
    return made


def labelled(text, widget):
    label = W.QLabel(text)
    label.setBuddy(widget)
    return box(label, widget)


def button(text, handler):
    made = W.QPushButton(text)
    made.clicked.connect(lambda: handler())
    return made


def ask():
    answer, accepted = W.QInputDialog.getText(window, "Question", "Answer")
    if accepted:
        report("answer", answer)


def save():
    path, _ = W.QFileDialog.getSaveFileName(window, "Save order")
    report("file", Path(path).name)


def show_context_menu(point):
    menu = W.QMenu()
    # The menu bar has an item of the same name.
    menu.addAction("As text")
    if menu.exec(folders.mapToGlobal(point)):
        count("context")


application = W.QApplication(["order-form"])
window = W.QMainWindow(windowTitle="Order form")
file = window.menuBar().addMenu("&File")
file.addAction("&Save…", save).setShortcut("Ctrl+S")
file.addMenu("Export").addAction("As text", lambda: count("exported"))

name = W.QLineEdit(textChanged=lambda text: report("name", text))
secret = W.QLineEdit(textChanged=lambda text: report("secret", text))
secret.setEchoMode(W.QLineEdit.EchoMode.Password)
notes = W.QPlainTextEdit(
    maximumHeight=50, textChanged=lambda: report("notes", notes.toPlainText())
)
gift = W.QCheckBox("Gift", toggled=lambda on: report("gift", on))
size = W.QComboBox()
size.addItems(SIZES)
size.activated.connect(lambda _: report("size", size.currentText()))
amount = W.QSpinBox()
amount.valueChanged.connect(lambda value: report("amount", value))
volume = W.QSlider(Qt.Orientation.Horizontal, maximum=100)
volume.valueChanged.connect(lambda value: report("volume", value))
locked = button("Locked", lambda: count("locked"))
locked.setEnabled(False)
deep = W.QLabel("deep.txt")
for _ in range(DEPTH):
    deep = box(deep)
rows = W.QListWidget(maximumHeight=110, uniformItemSizes=True)
rows.addItems(ROWS)
rows.currentTextChanged.connect(lambda text: report("row", text))
terms = W.QScrollArea(maximumHeight=110)
lines = [W.QLabel(f"Term {number}") for number in range(40)]
terms.setWidget(box(*lines, button("Agree", lambda: count("agreed")), vertical=True))
stock = W.QTableWidget(len(STOCK), 3, minimumWidth=330, maximumHeight=125)
stock.setHorizontalHeaderLabels(["Part", "Count", "Made of"])
for row, part in enumerate(STOCK):
    for column, text in enumerate(part):
        stock.setItem(row, column, W.QTableWidgetItem(text))
part = stock.item(1, 0)
part.setFlags(part.flags() & ~Qt.ItemFlag.ItemIsEditable)
stock.itemActivated.connect(lambda item: item is part and report("opened", item.text()))
stock.itemChanged.connect(lambda item: report("stock", item.text()))
folders = W.QTreeWidget(maximumWidth=120, maximumHeight=125, headerHidden=True)
folders.addTopLevelItems([W.QTreeWidgetItem([text]) for text in ["Inbox", "Archive"]])
folders.itemClicked.connect(lambda item: report("folder", item.text(0)))
folders.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
folders.customContextMenuRequested.connect(show_context_menu)
parcel = W.QGroupBox("Parcel")
weight = W.QSpinBox(suffix=" kg", toolTip="It is rounded up.")
weight.valueChanged.connect(lambda value: report("weight", value))
W.QHBoxLayout(parcel).addWidget(W.QLabel("Weight:"))
parcel.layout().addWidget(weight)
billing = box(
    box(W.QLabel("Billing page"), deep, parcel),
    box(rows, terms),
    box(folders, stock),
    vertical=True,
)
tabs = W.QTabWidget()
tabs.addTab(billing, "Billing")
tabs.addTab(W.QLabel("Shipping page"), "Shipping")
tabs.currentChanged.connect(lambda index: report("tab", index))

window.setCentralWidget(
    box(
        box(labelled("Name", name), labelled("Secret", secret)),
        labelled("Notes", notes),
        box(gift, labelled("Size", size), labelled("Amount", amount)),
        labelled("Volume", volume),
        box(button("Send", lambda: count("sent")), locked, button("Ask", ask)),
        tabs,
        vertical=True,
    )
)
window.show()
application.exec()
