"""Prints the names and texts in the windows of the process whose id is given."""

import sys

import pyatspi


def show(node):
    print(node.name)
    if "Text" in node.get_interfaces():
        text = node.queryText()
        print(text.getText(0, text.characterCount))
    for child in node:
        show(child)


for app in pyatspi.Registry.getDesktop(0):
    if app.get_process_id() == int(sys.argv[1]):
        show(app)
