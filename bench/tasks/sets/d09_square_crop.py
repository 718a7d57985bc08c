from apps import gimp
from formats import pictures
from harness import home
from harness.home import PICTURES

PROMPT = (
    "Crop this picture to the 600 by 600 pixel square in its centre, and export it as "
    "profile.png in the same folder."
)
FILE = PICTURES / "skyline.png"


def set_up() -> None:
    home.write(FILE, pictures.encode(pictures.scene(1000, 700, seed=5)))
    gimp.start(FILE)


def check() -> None:
    found = pictures.load(PICTURES / "profile.png", "PNG")
    wanted = pictures.scene(1000, 700, seed=5).crop((200, 50, 800, 650))
    pictures.expect_like(found, wanted)
    home.expect_rest_kept()
