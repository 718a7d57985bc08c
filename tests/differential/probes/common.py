"""What the probes of GTK, Qt and LibreOffice share: the socket, and the trials for each kind of control."""

import json
import os
import queue
import socket
import threading
import traceback
from pathlib import Path

from gi.repository import GLib

# How often each signal has come, by "control signal".
signals = {}
# For each spot that a trial names, a function that gives its rectangle or None.
spots = {}
# The last text of each field that the app knows of.
texts = {}

BUTTON = ["button"]
TOGGLE = ["button", "checkbox", "radio", "switch"]
FIELD = ["textbox", "searchbox", "spinbutton", "combobox"]
ROW = ["cell", "row", "listitem", "treeitem", "option"]
TEXT = "Lorem 42"


def note(control, signal, counted=False):
    """Logs a signal. One that is not counted may come any number of times, as for each typed letter."""
    key = f"{control} {signal}"
    signals[key] = signals.get(key, 0) + 1 if counted else 1


def note_commit(control, text):
    """Logs a field's text at a moment when apps take it, if it is new."""
    if texts.get(control) != text:
        texts[control] = text
        note(control, f"committed {text}")


def rectangle(x, y, width, height):
    return {"x": int(x), "y": int(y), "width": int(width), "height": int(height)}


def holds_middle(outer, inner):
    x, y = inner["x"] + inner["width"] // 2, inner["y"] + inner["height"] // 2
    return (
        0 <= x - outer["x"] < outer["width"] and 0 <= y - outer["y"] < outer["height"]
    )


def spot(name, locate):
    spots[name] = locate
    return name


def trial(control, kind, label, roles, moves, step):
    return {
        "id": control,
        "kind": kind,
        "label": label or "",
        "roles": roles,
        "moves": moves,
        "step": step,
    }


def click(control, kind, label, roles):
    return trial(control, kind, label, roles, [{"click": control}], ["click", "TARGET"])


def double_click(control, kind, label):
    return trial(
        control,
        kind,
        label,
        ROW,
        [{"double_click": control}],
        ["click", "--double", "TARGET"],
    )


def retype(control, kind, text, where=None):
    """A person types over the text, leaves the field so that it commits, and comes back."""
    keys = [
        {"key": "ctrl+a"},
        {"type": text},
        {"key": "Tab"},
        {"key": "shift+Tab"},
        {"key": "End"},
    ]
    return trial(
        control,
        kind,
        "",
        FIELD,
        [{"click": where or control}, *keys],
        ["set", "TARGET", text],
    )


def slide(control, handle, key):
    moves = [{"click": handle}, {"key": key}]
    return trial(control, "slider", "", ["slider"], moves, ["set", "TARGET", "VALUE"])


def choose(control, opener, option, text):
    moves = [{"click": opener}, {"click": option}]
    return trial(control, "drop-down", "", ["combobox"], moves, ["set", "TARGET", text])


def menu_item(path, entries):
    label = " > ".join(path)
    return trial(
        label,
        "menu item",
        label,
        [],
        [{"click": it} for it in entries],
        ["menu", label],
    )


def attempt(answer, request):
    try:
        return answer(request)
    except Exception:  # noqa: BLE001
        return {"error": traceback.format_exc()}


def listen(answer):
    """Answers each connection's one request, for ever."""
    server = socket.socket(socket.AF_UNIX)
    # LibreOffice starts itself a second time when its profile is new.
    Path(os.environ["PROBE_SOCKET"]).unlink(missing_ok=True)
    server.bind(os.environ["PROBE_SOCKET"])
    server.listen()
    while True:
        with server.accept()[0] as connection, connection.makefile() as lines:
            result = attempt(answer, lines.readline().strip())
            connection.sendall(json.dumps(result).encode() + b"\n")


def serve(trials, state, watch_all):
    """Answers the test from inside the app."""

    def clear():
        # Only here, so that both twins start to listen to a widget at the same point.
        watch_all()
        signals.clear()

    def answer(request):
        verb, _, name = request.partition(" ")
        if verb == "locate":
            return spots.get(name, lambda: None)()
        if verb == "state":
            return {**state(), "signals": dict(signals)}
        return {
            "app": lambda: str(os.getpid()),
            "trials": trials,
            "clear": clear,
        }[verb]()

    def in_main_loop(request):
        """Answers on the app's own thread, once that has handled its input."""
        results = queue.Queue()
        GLib.idle_add(lambda: results.put(attempt(answer, request)))
        return results.get()

    threading.Thread(target=listen, args=[in_main_loop], daemon=True).start()
