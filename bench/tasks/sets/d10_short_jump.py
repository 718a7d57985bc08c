from apps import vlc
from harness.verdict import eventually

PROMPT = (
    "I transcribe interviews, and VLC's short jump of 10 seconds is too long for that. "
    "Change it to 4 seconds and save the setting."
)


def set_up() -> None:
    vlc.start()


def check() -> None:
    eventually(lambda: vlc.expect_settings({"short-jump-size": "4"}))
