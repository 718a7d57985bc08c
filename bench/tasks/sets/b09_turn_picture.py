from apps import gimp
from formats import pictures
from harness import home
from harness.home import PICTURES
from harness.verdict import expect
from PIL import ImageChops, ImageStat

PROMPT = (
    "This photo is lying on its side. Turn it 90 degrees clockwise, make it greyscale, "
    "and export it as houses-grey.png in the same folder."
)
FILE = PICTURES / "houses.png"
UPRIGHT = pictures.scene(900, 600, seed=2)
# GIMP has several ways to make greys, and each weighs the colours differently.
GREY_TOLERANCE = 40


def set_up() -> None:
    home.write(FILE, pictures.encode(UPRIGHT.rotate(90, expand=True)))
    gimp.start(FILE)


def check() -> None:
    found = pictures.load(PICTURES / "houses-grey.png", "PNG")
    expect(found.size == UPRIGHT.size, f"the picture's size is {found.size}")
    grey = found.convert("L")
    colour = ImageChops.difference(found.convert("RGB"), grey.convert("RGB"))
    expect(max(ImageStat.Stat(colour).mean) < 1, "the picture is still in colour")
    off = ImageStat.Stat(ImageChops.difference(grey, UPRIGHT.convert("L"))).mean[0]
    expect(off < GREY_TOLERANCE, "the picture is not the photo, upright")
    home.expect_rest_kept()
