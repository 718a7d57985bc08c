"""GIMP's own files, as far as their layers' names and visibility."""

import io
import struct
from pathlib import Path

from harness.verdict import expect
from PIL import Image

TILE = 64
END, VISIBLE = 0, 8
RGB_IMAGE, RGBA_LAYER, RGBA_BYTES = 0, 1, 4


def document(layers: dict[str, Image.Image]) -> bytes:
    """The first version of the format, uncompressed. The top layer comes first."""
    size = next(iter(layers.values())).size
    head = b"gimp xcf file\0" + _numbers(*size, RGB_IMAGE, END, 0)
    # The list of layers and the empty list of channels each end with a zero.
    start = len(head) + 4 * (len(layers) + 2)
    offsets, body = [], b""
    for name, picture in layers.items():
        offsets.append(start + len(body))
        body += _layer(name, picture.convert("RGBA"), offsets[-1])
    return head + _numbers(*offsets, 0, 0) + body


def layers(path: Path) -> list[tuple[str, bool]]:
    """Each layer's name and whether it shows, from the top."""
    file = io.BytesIO(path.read_bytes())
    magic = file.read(14)
    expect(magic.startswith(b"gimp xcf "), f"{path.name} is not an XCF file")
    version = 0 if b"file" in magic else int(magic[10:13])
    # The size and colour mode, and from version 4 the precision.
    file.read(16 if version >= 4 else 12)
    _properties(file)
    offsets = list(iter(lambda: _number(file, 8 if version >= 11 else 4), 0))
    found = []
    for offset in offsets:
        file.seek(offset + 12)
        name = file.read(_number(file)).rstrip(b"\0").decode()
        found.append((name, any(_properties(file)[VISIBLE])))
    return found


def _layer(name: str, picture: Image.Image, offset: int) -> bytes:
    width, height = size = picture.size
    title = name.encode() + b"\0"
    head = _numbers(*size, RGBA_LAYER, len(title)) + title
    head += _numbers(VISIBLE, 4, 1, END, 0)
    head += _numbers(offset + len(head) + 8, 0)
    head += _numbers(*size, RGBA_BYTES, offset + len(head) + 20, 0)
    tiles = [
        picture.crop((x, y, min(x + TILE, width), min(y + TILE, height))).tobytes()
        for y in range(0, height, TILE)
        for x in range(0, width, TILE)
    ]
    head += _numbers(*size)
    position = offset + len(head) + 4 * (len(tiles) + 1)
    for tile in tiles:
        head += _numbers(position)
        position += len(tile)
    return head + _numbers(0) + b"".join(tiles)


def _properties(file: io.BytesIO) -> dict[int, bytes]:
    found: dict[int, bytes] = {}
    while END not in found:
        kind = _number(file)
        found[kind] = file.read(_number(file))
    return found


def _numbers(*values: int) -> bytes:
    return struct.pack(f">{len(values)}I", *values)


def _number(file: io.BytesIO, size: int = 4) -> int:
    return int.from_bytes(file.read(size), "big")
