"""The user's folders: emptied for each task, and compared with how it began."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from harness.verdict import Broken, expect

HOME = Path.home()
CONFIG = HOME / ".config"
DESKTOP = HOME / "Desktop"
DOCUMENTS = HOME / "Documents"
DOWNLOADS = HOME / "Downloads"
MUSIC = HOME / "Music"
PICTURES = HOME / "Pictures"
FOLDERS = {
    "DESKTOP": DESKTOP,
    "DOCUMENTS": DOCUMENTS,
    "DOWNLOAD": DOWNLOADS,
    "MUSIC": MUSIC,
    "PICTURES": PICTURES,
}
# Beside the home folder, so that no file dialog shows what the checkers compare with.
STATE = HOME.parent / "tasks"
BEFORE = STATE / "before"
CURRENT = STATE / "current"
# Or else GIMP opens PDFs.
DEFAULT_APPS = "[Default Applications]\napplication/pdf=org.gnome.Evince.desktop\n"
GSETTINGS = CONFIG / "glib-2.0/settings/keyfile"
# What GTK's file dialogs and the editor remember from one task to the next.
TRACES = [
    ".config/gtk-2.0",
    ".config/gtk-3.0",
    ".config/QtProject.conf",
    ".local/share/Mousepad",
    ".local/share/Trash",
    ".local/share/recently-used.xbel",
]


def require_private_desktop() -> None:
    root = os.environ.get("PRIVATE_DESKTOP")
    if not root or HOME != Path(root, "home"):
        raise Broken(
            "a task empties the home folder, so it runs only under "
            "scripts/private-desktop, without --keep-home"
        )


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def reset() -> None:
    for path in [STATE, *HOME.glob("[!.]*"), *(HOME / trace for trace in TRACES)]:
        remove(path)
    for folder in [STATE, *FOLDERS.values()]:
        folder.mkdir()
    lines = [f'XDG_{key}_DIR="$HOME/{path.name}"\n' for key, path in FOLDERS.items()]
    write(CONFIG / "user-dirs.dirs", "".join(lines))
    write(CONFIG / "mimeapps.list", DEFAULT_APPS)
    _forget_app_settings()


def _forget_app_settings() -> None:
    """Keeps the desktop's own groups, one of which holds accessibility on."""
    if GSETTINGS.exists():
        groups = re.split(r"(?m)^(?=\[)", GSETTINGS.read_text())
        kept = [group for group in groups if group.startswith("[org/gnome/desktop/")]
        # The accessibility bus watches the file, and must never see it empty.
        write(STATE / "keyfile", "".join(kept))
        (STATE / "keyfile").replace(GSETTINGS)


def remember(task: str) -> None:
    for folder in FOLDERS.values():
        shutil.copytree(folder, before(folder), ignore=shutil.ignore_patterns(".*"))
    CURRENT.write_text(task)


def current_task() -> str | None:
    return CURRENT.read_text() if CURRENT.exists() else None


def before(path: Path) -> Path:
    """A copy of the file as the set-up left it."""
    return BEFORE / path.relative_to(HOME)


def short(path: Path) -> str:
    return str(path).replace(str(HOME), "~")


def expect_file(path: Path) -> None:
    expect(path.is_file(), f"{short(path)} does not exist")


def expect_copy(path: Path, source: Path) -> None:
    expect_file(path)
    same = path.read_bytes() == before(source).read_bytes()
    expect(same, f"{short(path)} does not hold what {short(source)} held")


def expect_saved(path: Path) -> None:
    expect_file(path)
    changed = path.read_bytes() != before(path).read_bytes()
    expect(changed, f"{short(path)} was not saved")
    expect_rest_kept([path])


def expect_rest_kept(but: Iterable[Path] = ()) -> None:
    """Every file of the set-up, but those given, is where and as it was."""
    for copy in sorted(BEFORE.rglob("*")):
        path = HOME / copy.relative_to(BEFORE)
        if copy.is_file() and path not in but:
            expect_copy(path, path)


def expect_files(changes: dict[Path, Path | None]) -> None:
    """Each path holds its source's bytes, or is gone, and nothing else changed."""
    for path, source in changes.items():
        if source:
            expect_copy(path, source)
        else:
            expect(not path.exists(), f"{short(path)} is still there")
    expect_rest_kept(changes)
    for folder in FOLDERS.values():
        for path in folder.rglob("[!.]*"):
            known = path.is_dir() or path in changes or before(path).exists()
            expect(known, f"{short(path)} should not be there")
