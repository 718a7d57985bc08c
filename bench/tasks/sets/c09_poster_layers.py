from apps import gimp
from formats import pictures, xcf
from harness import home
from harness.verdict import expect_equal
from PIL import Image, ImageDraw

PROMPT = (
    'Hide the "Draft stamp" layer without deleting it, rename "Layer 2" to "Banner", '
    "and save the file."
)
FILE = home.PICTURES / "poster.xcf"
SIZE = (640, 480)


def label(text: str, top: int, colour: str) -> Image.Image:
    layer = Image.new("RGBA", SIZE)
    draw = ImageDraw.Draw(layer)
    draw.rectangle((220, top, 420, top + 50), colour)
    draw.text((280, top + 20), text, "white")
    return layer


def set_up() -> None:
    layers = {
        "Logo": label("Example Ltd", 410, "navy"),
        "Draft stamp": label("DRAFT", 210, "red"),
        "Layer 2": label("Open day", 30, "purple"),
        "Background": pictures.scene(*SIZE),
    }
    home.write(FILE, xcf.document(layers))
    gimp.start(FILE)


def check() -> None:
    home.expect_saved(FILE)
    names = ["Logo", "Draft stamp", "Banner", "Background"]
    wanted = [(name, name != "Draft stamp") for name in names]
    expect_equal("the layers and whether they show", xcf.layers(FILE), wanted)
