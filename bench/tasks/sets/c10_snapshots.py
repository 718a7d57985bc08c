from apps import vlc
from harness.home import PICTURES
from harness.verdict import eventually

PROMPT = (
    "Set VLC to store video snapshots as JPG in the Stills folder inside my Pictures "
    "folder, and save the preferences."
)
STILLS = PICTURES / "Stills"


def set_up() -> None:
    STILLS.mkdir()
    (PICTURES / "Scans").mkdir()
    vlc.start()


def check() -> None:
    wanted = {"snapshot-path": str(STILLS), "snapshot-format": "jpg"}
    eventually(lambda: vlc.expect_settings(wanted))
