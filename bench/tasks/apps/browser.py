"""Chromium, which can reach nothing but loopback."""

import json
import os
from typing import Any

from harness import home, processes, windows

PROFILE = home.CONFIG / "chromium"
# Chromium writes its preferences up to ten seconds after they change.
WRITE_SECONDS = 13
FLAGS = [
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-sync",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--password-store=basic",
    # No warning bars about these flags.
    "--test-type",
    "--window-size=1300,950",
]

# By name, an address or a folder of more.
Bookmarks = dict[str, "str | Bookmarks"]


def start(url: str, title: str, bookmarks_bar: Bookmarks | None = None) -> None:
    home.remove(PROFILE)
    settings = {"bookmark_bar": {"show_on_all_tabs": bool(bookmarks_bar)}}
    home.write(PROFILE / "Default/Preferences", json.dumps(settings))
    if bookmarks_bar:
        roots = {
            "bookmark_bar": _node("Bookmarks bar", bookmarks_bar),
            "other": _node("Other bookmarks", {}),
            "synced": _node("Mobile bookmarks", {}),
        }
        stored = {"version": 1, "roots": roots}
        home.write(PROFILE / "Default/Bookmarks", json.dumps(stored))
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    processes.start("chromium", *FLAGS, *as_root, url)
    windows.await_ready(title, f'heading "{title}"')


def preference(path: str) -> Any:
    """The value at a dotted path, or None while it is the default."""
    value = json.loads((PROFILE / "Default/Preferences").read_text())
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def bookmarks() -> list[tuple[str, str]]:
    """Each bookmark as its path, such as `Bookmarks bar/Work/Wiki`, and its address."""
    roots = json.loads((PROFILE / "Default/Bookmarks").read_text())["roots"]
    return sorted(link for root in roots.values() for link in _links(root, ""))


def _node(name: str, target: str | Bookmarks) -> dict[str, object]:
    if isinstance(target, str):
        return {"type": "url", "name": name, "url": target}
    children = [_node(*child) for child in target.items()]
    return {"type": "folder", "name": name, "children": children}


def _links(node: dict[str, Any], folder: str) -> list[tuple[str, str]]:
    path = folder + node["name"]
    if node["type"] == "url":
        return [(path, node["url"])]
    return [link for child in node["children"] for link in _links(child, path + "/")]
