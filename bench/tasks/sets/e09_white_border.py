from apps import gimp
from formats import pictures
from harness import home
from harness.home import PICTURES
from harness.verdict import expect, expect_equal
from PIL import ImageStat

PROMPT = (
    "The print shop wants a white border of 30 pixels all round this picture, with "
    "nothing cut off or covered. Add one and export it as card.jpg in the same folder."
)
FILE = PICTURES / "village.png"
PICTURE = pictures.scene(720, 480, seed=5)
BORDER = 30
# GIMP's border filter shades each side a little unless told otherwise.
NEARLY_WHITE = 220


def set_up() -> None:
    home.write(FILE, pictures.encode(PICTURE))
    gimp.start(FILE)


def check() -> None:
    found = pictures.load(PICTURES / "card.jpg", "JPEG").convert("RGB")
    right, bottom = (BORDER + length for length in PICTURE.size)
    width, height = right + BORDER, bottom + BORDER
    expect_equal("the picture's size", found.size, (width, height))
    pictures.expect_like(found.crop((BORDER, BORDER, right, bottom)), PICTURE)
    sides = {
        "top": (0, 0, width, BORDER),
        "bottom": (0, bottom, width, height),
        "left": (0, 0, BORDER, height),
        "right": (right, 0, width, height),
    }
    for side, box in sides.items():
        darkest = min(ImageStat.Stat(found.crop(box)).mean)
        expect(darkest >= NEARLY_WHITE, f"the {side} border is not white")
    home.expect_rest_kept()
