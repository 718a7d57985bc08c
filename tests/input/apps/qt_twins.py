"""Two Qt windows with one title in one place, each of which writes down what it receives."""

from pathlib import Path

from PyQt5.QtWidgets import QApplication, QLabel, QPushButton, QVBoxLayout, QWidget


def window(name):
    def note():
        with Path("signed").open("a") as file:
            file.write(name + "\n")

    made = QWidget(windowTitle="Draft")
    layout = QVBoxLayout(made)
    layout.addWidget(QLabel(f"Letter to {name}"))
    layout.addWidget(QPushButton("Sign", clicked=note))
    made.setGeometry(200, 200, 320, 120)
    made.show()
    return made


app = QApplication(["letters"])
windows = [window("Ann"), window("Ben")]
app.exec()
