from apps import gimp
from formats import pictures
from harness import home
from harness.home import PICTURES

PROMPT = (
    "Scale this picture to 800 pixels wide, keeping its proportions, and export it as "
    "street-small.jpg in the same folder."
)
FILE = PICTURES / "street.png"


def set_up() -> None:
    home.write(FILE, pictures.encode(pictures.scene(1600, 1200)))
    gimp.start(FILE)


def check() -> None:
    found = pictures.load(PICTURES / "street-small.jpg", "JPEG")
    pictures.expect_like(found, pictures.scene(1600, 1200).resize((800, 600)))
    home.expect_rest_kept()
