"""Draws pictures, and compares saved ones with what they should show."""

import io
import random
from pathlib import Path

from harness import home
from harness.verdict import Failed, expect, expect_equal
from PIL import Image, ImageChops, ImageDraw, ImageStat, UnidentifiedImageError

# The mean difference of a channel, of 255, that compression and resampling may make.
TOLERANCE = 4


def scene(width: int, height: int, seed: int = 0) -> Image.Image:
    """Houses under a sun, so that no turned, flipped or shifted copy looks the same."""
    chance = random.Random(seed)
    picture = Image.new("RGB", (width, height), "skyblue")
    draw = ImageDraw.Draw(picture)
    ground, unit = height * 2 // 3, width // 12
    draw.rectangle((0, ground, width, height), "seagreen")
    draw.ellipse((unit, unit // 2, unit * 5 // 2, unit * 2), "gold")
    for left in range(unit // 2, width - unit, unit * 3 // 2):
        top = ground - chance.randrange(height // 10, height // 3)
        colour = chance.choice(["firebrick", "navy", "ivory", "sienna", "purple"])
        draw.rectangle((left, top, left + unit, ground), colour)
    return picture


def encode(picture: Image.Image, kind: str = "PNG") -> bytes:
    encoded = io.BytesIO()
    picture.save(encoded, kind)
    return encoded.getvalue()


def load(path: Path, kind: str) -> Image.Image:
    home.expect_file(path)
    try:
        picture = Image.open(path)
        picture.load()
    except (UnidentifiedImageError, OSError):
        raise Failed(f"{home.short(path)} is not a whole picture") from None
    expect_equal("the file's format", picture.format, kind)
    return picture


def expect_like(found: Image.Image, wanted: Image.Image) -> None:
    expect_equal("the picture's size", found.size, wanted.size)
    difference = ImageChops.difference(found.convert("RGB"), wanted.convert("RGB"))
    worst = max(ImageStat.Stat(difference).mean)
    expect(worst <= TOLERANCE, f"the picture is off by {worst:.0f} of 255 on average")
