"""Answers the benchmark's requests, one line of JSON each, from a process that stays warm."""

import json
import re
import sys
import time
from collections.abc import Iterator
from typing import Any

import pyatspi
import touchpoint
import xa11y

Box = tuple[int, int, int, int]

# Past this, a table makes up its children on demand, and asking for them all hangs the app.
MOST_CHILDREN = 50_000
CLIPPING_ROLES = {"frame", "scroll pane", "viewport", "document web"}
LABELLED_ROLES = {"menu", "menu item", "push button", "page tab", "text", "entry"}
# GTK 4 names an unnamed widget after its class, which no user sees.
CLASS_NAME = re.compile(r"(Gtk|Adw)[A-Z]\w+")
# It also names a button with its label twice.
DOUBLED = re.compile(r"^(.+) \1$")


def application(pid: int) -> Any:
    return next(
        app
        for app in pyatspi.Registry.getDesktop(0)
        if app and app.get_process_id() == pid
    )


def overlap(node: Any, clip: Box | None) -> Box | None:
    """The part of the node that is inside the clip, or None if there is none."""
    box = node.queryComponent().getExtents(pyatspi.DESKTOP_COORDS)
    left, top, right, bottom = box.x, box.y, box.x + box.width, box.y + box.height
    if clip:
        left, top = max(left, clip[0]), max(top, clip[1])
        right, bottom = min(right, clip[2]), min(bottom, clip[3])
    return (left, top, right, bottom) if right > left + 1 and bottom > top + 1 else None


def own_text(node: Any) -> str:
    if "Text" not in node.get_interfaces():
        return ""
    text = node.queryText()
    return text.getText(0, text.characterCount)


def cells(table: Any, clip: Box | None) -> Iterator[str]:
    """The cells of a sheet that is scrolled to its start."""
    for row in range(200):
        for column in range(50):
            cell = table.getAccessibleAt(row, column)
            if not cell.getState().contains(pyatspi.STATE_SHOWING) or not overlap(
                cell, clip
            ):
                if column == 0:
                    return
                break
            yield own_text(cell)


def words(node: Any, shown: Any, clip: Box | None) -> Iterator[str]:
    """The names and texts of the leaves. With a state in `shown`, only of those that a user sees."""
    role = node.getRoleName()
    if shown is not None:
        if not node.getState().contains(shown):
            return
        if "Component" in node.get_interfaces():
            inside = overlap(node, clip)
            if not inside and not node.childCount:
                return
            clip = inside if inside and role in CLIPPING_ROLES else clip
    if node.childCount > MOST_CHILDREN:
        yield from cells(node.queryTable(), clip)
        return
    if not node.childCount or role in LABELLED_ROLES:
        if role != "scroll bar" and not CLASS_NAME.fullmatch(node.name):
            yield DOUBLED.sub(r"\1", node.name)
        yield own_text(node)
    for child in node:
        if child:
            yield from words(child, shown, clip)


def walk(pid: int, everything: bool) -> list[str]:
    app = application(pid)
    # GTK 4 sets SHOWING on its windows only.
    is_gtk4 = app.get_toolkit_name() == "GTK" and app.get_toolkit_version().startswith(
        "4"
    )
    shown = pyatspi.STATE_VISIBLE if is_gtk4 else pyatspi.STATE_SHOWING
    windows = [window for window in app if window.getState().contains(shown)]
    return [
        word
        for window in windows
        for word in words(window, None if everything else shown, None)
        if word
    ]


def answer(tool: str, pid: int) -> Any:
    if tool in ("showing", "everything"):
        return walk(pid, tool == "everything")
    name = application(pid).name
    started = time.perf_counter()
    if tool == "xa11y":
        text = xa11y.App.by_pid(pid).dump()
    else:
        text = touchpoint.elements(app=name, format="flat")
    return {"seconds": time.perf_counter() - started, "bytes": len(text.encode())}


def main() -> None:
    touchpoint.configure(cdp_discover=False)
    for line in sys.stdin:
        print(json.dumps(answer(*json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
