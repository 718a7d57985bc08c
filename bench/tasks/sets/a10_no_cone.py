from apps import vlc
from harness.verdict import eventually

PROMPT = (
    "I don't want VLC to show the traffic cone in its window when nothing is playing. "
    "Turn that off in the preferences and save them."
)


def set_up() -> None:
    vlc.start()


def check() -> None:
    eventually(lambda: vlc.expect_settings({"qt-bgcone": "0"}))
