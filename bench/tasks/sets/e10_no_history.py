from apps import vlc
from harness.verdict import eventually

PROMPT = (
    "Other people use this computer too, so stop VLC from keeping a list of recently "
    "played items, and have it never continue playback where it left off. Save the "
    "preferences."
)
NEVER = "0"


def set_up() -> None:
    vlc.start()


def check() -> None:
    wanted = {"qt-recentplay": "0", "qt-continue": NEVER}
    eventually(lambda: vlc.expect_settings(wanted))
