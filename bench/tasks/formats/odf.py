"""What the three kinds of OpenDocument share: the package, styles and paragraphs."""

import itertools
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from harness import home
from harness.verdict import Failed

OASIS = "urn:oasis:names:tc:opendocument:xmlns"
NAMESPACES = " ".join(
    [
        f'xmlns:{name}="{OASIS}:{name}:1.0"'
        for name in ("office", "style", "text", "table", "presentation")
    ]
    + [
        f'xmlns:draw="{OASIS}:drawing:1.0"',
        f'xmlns:fo="{OASIS}:xsl-fo-compatible:1.0"',
        f'xmlns:svg="{OASIS}:svg-compatible:1.0"',
        f'xmlns:of="{OASIS}:of:1.2"',
    ]
)
# Inside a paragraph, but no part of its text.
ASIDES = {"office:annotation", "text:note", "draw:frame"}
SPACES = {"text:tab": "\t", "text:line-break": "\n"}

# The styles that apply to something, the nearest first, each as its family and name.
Chain = tuple[tuple[str, str], ...]


def write(path: Path, kind: str, body: str, styles: str, automatic: str = "") -> None:
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    parts = {
        "content": f"<office:automatic-styles>{automatic}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body>",
        "styles": styles,
    }
    entries = {"/": media_type} | {f"{name}.xml": "text/xml" for name in parts}
    manifest = "".join(
        f'<manifest:file-entry manifest:full-path="{name}" manifest:media-type="{media}"/>'
        for name, media in entries.items()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("mimetype", media_type)
        for name, xml in parts.items():
            root = f"office:document-{name}"
            whole = f'<{root} {NAMESPACES} office:version="1.3">{xml}</{root}>'
            package.writestr(f"{name}.xml", whole)
        package.writestr(
            "META-INF/manifest.xml",
            f'<manifest:manifest xmlns:manifest="{OASIS}:manifest:1.0" '
            f'manifest:version="1.3">{manifest}</manifest:manifest>',
        )


class Package:
    """A saved document. Tags keep LibreOffice's prefixes, as in `text:p`."""

    def __init__(self, path: Path) -> None:
        home.expect_file(path)
        try:
            with zipfile.ZipFile(path) as package:
                self.files = {name: package.read(name) for name in package.namelist()}
            self.content = self.part("content.xml")
            self.styles = self.part("styles.xml")
        except (zipfile.BadZipFile, KeyError):
            raise Failed(f"{path.name} is not an OpenDocument file") from None
        self._styles = {
            (style.get("style:family"), style.get("style:name")): style
            for root in (self.styles, self.content)
            for style in root.iter("style:style")
        }

    def part(self, name: str) -> Element:
        builder, parser = TreeBuilder(), expat.ParserCreate()
        parser.StartElementHandler = builder.start
        parser.EndElementHandler = builder.end
        parser.CharacterDataHandler = builder.data
        parser.Parse(self.files[name], True)
        return builder.close()

    def lookup(self, chain: Chain, attribute: str) -> str:
        """The attribute's value in the nearest style that has it, or ''."""
        for family, name in chain:
            style = self._styles.get((family, name))
            while style is not None:
                for holder in (style, *style):
                    if attribute in holder.attrib:
                        return holder.attrib[attribute]
                style = self._styles.get((family, style.get("style:parent-style-name")))
        return ""

    def paragraphs(self, root: Element) -> list["Paragraph"]:
        """The paragraphs and headings under an element that are not empty."""
        found = []
        for child in root:
            if child.tag in ("text:p", "text:h"):
                found.append(Paragraph(self, child))
            elif child.tag not in ("office:annotation", "text:tracked-changes"):
                found += self.paragraphs(child)
        return [paragraph for paragraph in found if paragraph.text]


@dataclass(frozen=True)
class Paragraph:
    package: Package
    element: Element

    @property
    def text(self) -> str:
        text = "".join(piece for piece, _ in _pieces(self.element, ()))
        # AutoCorrect makes these of what is typed.
        return text.replace("\u2019", "'").replace("\u00a0", " ").strip()

    @property
    def chain(self) -> Chain:
        return (("paragraph", self.element.get("text:style-name", "")),)

    @property
    def heading_level(self) -> int:
        return int(self.element.get("text:outline-level", "0"))

    @property
    def alignment(self) -> str:
        return self.lookup("fo:text-align").replace("left", "start") or "start"

    @property
    def bold(self) -> list[str]:
        return self.runs("fo:font-weight", lambda value: value in ("bold", "700"))

    @property
    def italic(self) -> list[str]:
        return self.runs("fo:font-style", lambda value: value == "italic")

    @property
    def underlined(self) -> list[str]:
        return self.runs("style:text-underline-style", lambda v: v not in ("", "none"))

    def lookup(self, attribute: str) -> str:
        return self.package.lookup(self.chain, attribute)

    def runs(self, attribute: str, fits: Callable[[str], bool]) -> list[str]:
        """The stretches of text in which the attribute's value fits."""
        groups = itertools.groupby(
            (piece for piece in _pieces(self.element, self.chain) if piece[0]),
            lambda piece: fits(self.package.lookup(piece[1], attribute)),
        )
        runs = ["".join(text for text, _ in run) for fit, run in groups if fit]
        return [run.strip() for run in runs if run.strip()]


def _pieces(element: Element, chain: Chain) -> Iterator[tuple[str, Chain]]:
    yield element.text or "", chain
    for child in element:
        if child.tag == "text:s":
            yield " " * int(child.get("text:c", "1")), chain
        elif child.tag in SPACES:
            yield SPACES[child.tag], chain
        elif child.tag not in ASIDES:
            style = ("text", child.get("text:style-name", ""))
            yield from _pieces(child, (style, *chain))
        yield child.tail or "", chain
