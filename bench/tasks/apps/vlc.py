"""VLC."""

import os
import re

from harness import home, processes, windows
from harness.verdict import Broken, expect_equal

PROFILE = home.CONFIG / "vlc"
FIRST_SETTINGS = """[qt]
qt-privacy-ask=0
[core]
metadata-network-access=0
"""
# Saving writes made-up values for the modules and fonts of each page that was shown. So
# only the options beside the tasks' own, which it leaves alone, can tell of a slip.
GUARDED = re.compile(r"qt-.*|snapshot-.*|.*-jump-size|key-.*")


def start() -> None:
    if os.geteuid() == 0:
        raise Broken("VLC does not run as root: start the desktop as another user")
    home.remove(PROFILE)
    home.remove(home.HOME / ".local/share/vlc")
    home.write(PROFILE / "vlcrc", FIRST_SETTINGS)
    # A private desktop has no sound card.
    processes.start("vlc", "--aout=dummy")
    windows.await_ready("VLC media player", "menubar")


def settings() -> dict[str, str]:
    """The options that differ from VLC's defaults."""
    return _options((PROFILE / "vlcrc").read_text(encoding="utf-8-sig"))


def expect_settings(wanted: dict[str, str]) -> None:
    """These options are saved, and their neighbours have not changed."""
    found = {name: value.rstrip("/") for name, value in settings().items()}
    for name, value in wanted.items():
        expect_equal(name, found.get(name, "the default"), value)
    known = wanted.keys() | _options(FIRST_SETTINGS).keys()
    others = {
        name: found[name] for name in found.keys() - known if GUARDED.fullmatch(name)
    }
    expect_equal("other changed options", others, {})


def _options(text: str) -> dict[str, str]:
    return dict(re.findall(r"^([\w-]+)=(.*)$", text, re.MULTILINE))
