"""Drop-downs and date fields whose model hears only of what a user does."""

from PyQt5.QtWidgets import QApplication, QComboBox, QDateTimeEdit, QFormLayout, QWidget
from state import report

app = QApplication(["booking"])
window = QWidget(windowTitle="Booking")
form = QFormLayout(window)

for label, editable, names in [
    ("Berth", False, ["None", "Quay 1", "Quay 1"]),
    ("Port", True, ["Bari", "Cork"]),
    ("Crate", False, [f"Crate {number}" for number in range(120)]),
]:
    box = QComboBox(editable=editable)
    box.addItems(names)
    box.activated[int].connect(lambda index, key=label: report(key.lower(), index))
    form.addRow(f"&{label}", box)

for label, shape in [
    ("Sailing", "d MMM yyyy"),
    ("Docking", "dd.MM.yyyy h:mm AP"),
    ("Tide", "M/d/yy"),
]:
    field = QDateTimeEdit(displayFormat=shape)
    field.editingFinished.connect(
        lambda field=field, key=label: report(
            key.lower(), field.dateTime().toString("yyyy-MM-ddTHH:mm")
        )
    )
    form.addRow(f"&{label}", field)

window.show()
app.exec()
