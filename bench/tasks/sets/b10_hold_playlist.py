import re
import wave
from pathlib import Path

from apps import vlc
from harness import home
from harness.home import MUSIC
from harness.verdict import expect_equal

PROMPT = (
    "Make a playlist of the three tracks in my Music folder whose names start with "
    '"hold", and save it in that folder as phone.m3u.'
)
HOLD = ["hold-guitar.wav", "hold-piano.wav", "hold-strings.wav"]
OTHERS = ["alarm.wav", "greeting.wav", "jingle.wav", "voicemail.wav"]
RATE, SECONDS = 8000, 120


def set_up() -> None:
    for name in HOLD + OTHERS:
        with wave.open(str(MUSIC / name), "wb") as track:
            track.setparams((1, 2, RATE, 0, "NONE", ""))
            track.writeframes(bytes(2 * RATE * SECONDS))
    vlc.start()


def check() -> None:
    playlist = MUSIC / "phone.m3u"
    home.expect_file(playlist)
    entries = re.findall(r"(?m)^[^#\n].*", playlist.read_text(errors="replace"))
    expect_equal("the tracks", sorted(Path(entry).name for entry in entries), HOLD)
    home.expect_rest_kept()
