"""GIMP 2."""

from pathlib import Path

from harness import home, processes, windows

PROFILE = home.CONFIG / "GIMP/2.10"


def start(picture: Path) -> None:
    # The list of plug-ins is slow to make, and no task changes it.
    for path in PROFILE.glob("*"):
        if path.is_file() and path.name != "pluginrc":
            path.unlink()
    processes.start(
        "gimp", "--no-splash", "--new-instance", picture, GTK_MODULES="gail:atk-bridge"
    )
    windows.await_ready(picture.stem, "menubar")
