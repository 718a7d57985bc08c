"""Waits for a window to be in front and loaded."""

import subprocess
from dataclasses import dataclass

from harness.verdict import wait_for


@dataclass(frozen=True)
class Window:
    id: str
    pid: str


def find(title: str) -> Window | None:
    for line in _run("wmctrl", "-lp").stdout.splitlines():
        window, _desktop, pid, _host, *name = line.split(maxsplit=4)
        if name and title in name[0]:
            return Window(window, pid)
    return None


def await_ready(title: str, selector: str) -> None:
    """Returns once the window has the focus, and its tree has a match."""
    window = wait_for(f"a window with {title!r} in its title", lambda: find(title))
    wait_for(f"{selector} in {title!r}", lambda: _shows(window, selector))
    wait_for(f"{title!r} to come to the front", lambda: _raise(window))


def close(title: str) -> None:
    """Asks the window to close, if it is open."""
    if window := find(title):
        _run("wmctrl", "-ic", window.id)


def _shows(window: Window, selector: str) -> bool:
    return _run("deskhand", "wait", selector, "--app", window.pid).returncode == 0


def _raise(window: Window) -> bool:
    if _run("xdotool", "getactivewindow").stdout.strip() == str(int(window.id, 16)):
        return True
    _run("wmctrl", "-ia", window.id)
    return False


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=90,
        check=False,
    )
