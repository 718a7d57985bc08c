"""Text documents."""

from collections.abc import Callable, Container
from pathlib import Path
from xml.sax.saxutils import escape

from harness import home
from harness.verdict import expect_equal, only

from formats import odf

STYLES = """<office:styles>
<style:default-style style:family="paragraph"><style:text-properties
 fo:font-size="12pt" fo:language="en" fo:country="GB"/></style:default-style>
<style:style style:name="Standard" style:family="paragraph">
 <style:paragraph-properties fo:margin-bottom="0.25cm"/></style:style>
<style:style style:name="Heading_20_1" style:display-name="Heading 1"
 style:family="paragraph" style:parent-style-name="Standard"
 style:next-style-name="Standard" style:default-outline-level="1">
 <style:text-properties fo:font-size="16pt" fo:font-weight="bold"/></style:style>
</office:styles><office:automatic-styles><style:page-layout style:name="A4">
<style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm"
 fo:margin-top="2cm" fo:margin-bottom="2cm" fo:margin-left="2cm" fo:margin-right="2cm"/>
</style:page-layout></office:automatic-styles><office:master-styles>
<style:master-page style:name="Standard" style:page-layout-name="A4"/>
</office:master-styles>"""
AUTOMATIC = """<style:style style:name="NewPage" style:family="paragraph"
 style:parent-style-name="Heading_20_1">
 <style:paragraph-properties fo:break-before="page"/></style:style>
<style:style style:name="Cell" style:family="table-cell"><style:table-cell-properties
 fo:border="0.5pt solid #000000" fo:padding="0.1cm"/></style:style>"""


def write(path: Path, *blocks: str | list[list[str]]) -> None:
    """A block is a paragraph, a `# heading`, a `## heading` on a new page, or a table."""
    body = "".join(_line(b) if isinstance(b, str) else _table(b) for b in blocks)
    odf.write(path, "text", body, STYLES, AUTOMATIC)


class Text(odf.Package):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.body = self.paragraphs(self.content)
        self.texts = [paragraph.text for paragraph in self.body]

    def paragraph(self, part: str) -> odf.Paragraph:
        found = [paragraph for paragraph in self.body if part in paragraph.text]
        return only(f"paragraphs with {part!r}", found)

    def table(self) -> list[list[str]]:
        table = only("tables", list(self.content.iter("table:table")))
        return [
            [" ".join(p.text for p in self.paragraphs(cell)) for cell in row]
            for row in table.iter("table:table-row")
        ]


def saved(path: Path) -> tuple[Text, Text]:
    """The document as it was, and as it is."""
    home.expect_saved(path)
    return Text(home.before(path)), Text(path)


def expect_text(old: Text, new: Text, edit: Callable[[str], str] = str) -> None:
    """Each paragraph reads as `edit` makes it. One that it empties is gone."""
    wanted = [edit(text) for text in old.texts]
    expect_equal("the paragraphs", new.texts, [text for text in wanted if text])


def expect_looks_kept(old: Text, new: Text, but: Container[str] = ()) -> None:
    """Paragraphs are formatted as they were, except those with the given texts."""
    if len(old.body) == len(new.body):
        pairs = list(zip(old.body, new.body))
    else:
        by_text = dict(zip(old.texts, old.body))
        pairs = [(by_text[p.text], p) for p in new.body if p.text in by_text]
    for was, now in pairs:
        if now.text not in but:
            for (aspect, found), wanted in zip(_look(now).items(), _look(was).values()):
                expect_equal(f"{aspect} in {now.text[:30]!r}", found, wanted)


def _look(paragraph: odf.Paragraph) -> dict[str, object]:
    return {
        "bold": bool(paragraph.bold),
        "italics": bool(paragraph.italic),
        "underlining": bool(paragraph.underlined),
        "the alignment": paragraph.alignment,
        "the heading level": paragraph.heading_level,
        "the line spacing": paragraph.lookup("fo:line-height") or "100%",
    }


def _line(line: str) -> str:
    mark, _, heading = line.partition(" ")
    if style := {"#": "Heading_20_1", "##": "NewPage"}.get(mark):
        attributes = f'text:style-name="{style}" text:outline-level="1"'
        return f"<text:h {attributes}>{escape(heading)}</text:h>"
    return f'<text:p text:style-name="Standard">{escape(line)}</text:p>'


def _table(rows: list[list[str]]) -> str:
    xml = f'<table:table-column table:number-columns-repeated="{len(rows[0])}"/>'
    for row in rows:
        cells = "".join(
            f'<table:table-cell table:style-name="Cell">{_line(text)}</table:table-cell>'
            for text in row
        )
        xml += f"<table:table-row>{cells}</table:table-row>"
    return f'<table:table table:name="Table1">{xml}</table:table>'
