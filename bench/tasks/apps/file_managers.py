"""Thunar and Nautilus, each in the view that a new user gets."""

from pathlib import Path

from harness import home, processes, windows


def start_thunar(folder: Path) -> None:
    home.remove(home.CONFIG / "Thunar")
    processes.start("thunar", folder)
    windows.await_ready(folder.name, 'status ~"Free space"')


def start_nautilus(folder: Path) -> None:
    home.remove(home.HOME / ".local/share/nautilus")
    processes.start("nautilus", "--new-window", folder)
    first = min(folder.iterdir(), key=lambda path: path.name.lower())
    windows.await_ready(folder.name, f'~"{first.name}"')
