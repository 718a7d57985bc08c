"""Runs beside LibreOffice. It adds the document, as UNO tells it, to what the GTK probe sees of the menus and dialogs."""

import functools
import json
import socket
import sys

import common
import uno

_, GTK_PROBE, PIPE = sys.argv
# The tool bars are not GTK's, so the person uses each button's shortcut.
SHORTCUTS = {"Bold": "ctrl+b", "Italic": "ctrl+i", "Underline": "ctrl+u"}
# Empty cells and filled ones, which the person reaches by the keyboard.
CELLS = {
    "B2": ["Right", "Down"],
    "A3": ["Down", "Down"],
    "F6": ["Right"] * 5 + ["Down"] * 5,
}


@functools.cache
def office():
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext(
        "com.sun.star.bridge.UnoUrlResolver", local
    )
    context = resolver.resolve(f"uno:pipe,name={PIPE};urp;StarOffice.ComponentContext")
    return context.ServiceManager.createInstanceWithContext(
        "com.sun.star.frame.Desktop", context
    )


def document():
    return next(iter(office().Components))


def is_sheet():
    return document().supportsService("com.sun.star.sheet.SpreadsheetDocument")


def document_state():
    view = document().CurrentController
    if is_sheet():
        cursor = view.Selection
        text = str(view.ActiveSheet.getCellRangeByName("A1:F6").FormulaArray)
        # The view's data holds the cell cursor, which can differ from the selection.
        place = [cursor.AbsoluteName, view.ViewData.split(";")[3].split("/")[:2]]
    else:
        cursor = view.ViewCursor
        text, place = (
            document().Text.String,
            [cursor.String, cursor.Position.X, cursor.Position.Y],
        )
    style = [
        cursor.CharWeight,
        cursor.CharPosture.value,
        cursor.CharUnderline,
        cursor.ParaAdjust,
    ]
    return {
        "text": text,
        "cursor": place,
        "style": style,
        "undo": document().UndoManager.AllUndoActionTitles,
    }


def by_keys(name, kind, keys, step):
    return common.trial(name, kind, name, [], [{"key": it} for it in keys], step)


def document_trials():
    for name, chord in SHORTCUTS.items():
        yield by_keys(
            name,
            "tool button",
            [chord],
            ["click", f'toolbar "Formatting" > button "{name}" [1]'],
        )
    if is_sheet():
        for name, keys in CELLS.items():
            trial = by_keys(
                name, "cell", ["ctrl+Home", *keys], ["click", f'cell "{name}"']
            )
            # A click also ends the selection of a range.
            yield trial | {"prepare": [{"key": "ctrl+Home"}, {"key": "ctrl+shift+End"}]}
        yield by_keys(
            "C2",
            "cell",
            ["ctrl+Home", "Right", "Right", "Down", "7", "Return"],
            ["set", 'cell "C2"', "7"],
        )


def ask_gtk(request):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(GTK_PROBE)
        connection.sendall(request.encode() + b"\n")
        return json.loads(connection.makefile().readline())


def answer(request):
    result = ask_gtk(request)
    if request == "state":
        result["values"]["document"] = document_state()
        # GTK's menus only mirror LibreOffice's own, whose commands show in the document.
        result["signals"] = {
            key: count
            for key, count in result["signals"].items()
            if "MenuItem" not in key
        }
    if request == "trials" and len(ask_gtk("state")["open"]) == 1:
        result += document_trials()
    return result


common.listen(answer)
