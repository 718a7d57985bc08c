"""Presentations."""

from pathlib import Path
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

from harness import home

from formats import odf

# A slide's title, then its bullets.
Slide = list[str]

TITLE_BOX = 'svg:x="1.4cm" svg:y="0.6cm" svg:width="25.2cm" svg:height="2.6cm"'
BODY_BOX = 'svg:x="1.4cm" svg:y="3.7cm" svg:width="25.2cm" svg:height="10cm"'
STYLES = f"""<office:styles>
<style:style style:name="Default-title" style:family="presentation">
 <style:graphic-properties draw:stroke="none" draw:fill="none"/>
 <style:text-properties fo:font-size="40pt" fo:color="#24466b"/></style:style>
<style:style style:name="Default-outline1" style:family="presentation">
 <style:graphic-properties draw:stroke="none" draw:fill="none">
 <text:list-style style:name="Default-outline1">
 <text:list-level-style-bullet text:level="1" text:bullet-char="•">
 <style:list-level-properties text:min-label-width="0.9cm"/>
 </text:list-level-style-bullet></text:list-style></style:graphic-properties>
 <style:text-properties fo:font-size="26pt"/></style:style>
<style:presentation-page-layout style:name="AL1T1">
 <presentation:placeholder presentation:object="title" {TITLE_BOX}/>
 <presentation:placeholder presentation:object="outline" {BODY_BOX}/>
</style:presentation-page-layout>
</office:styles><office:automatic-styles><style:page-layout style:name="Wide">
<style:page-layout-properties fo:page-width="28cm" fo:page-height="15.75cm"
 fo:margin-top="0cm" fo:margin-bottom="0cm" fo:margin-left="0cm" fo:margin-right="0cm"
 style:print-orientation="landscape"/></style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Default" style:page-layout-name="Wide">
<draw:frame presentation:style-name="Default-title" presentation:class="title"
 presentation:placeholder="true" {TITLE_BOX}><draw:text-box/></draw:frame>
<draw:frame presentation:style-name="Default-outline1" presentation:class="outline"
 presentation:placeholder="true" {BODY_BOX}><draw:text-box/></draw:frame>
</style:master-page></office:master-styles>"""


def write(path: Path, slides: list[Slide]) -> None:
    odf.write(path, "presentation", "".join(map(_page, slides)), STYLES)


class Deck(odf.Package):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.pages = list(self.content.iter("draw:page"))

    def slides(self) -> list[Slide]:
        return [self._lines(page) for page in self.pages]

    def notes(self) -> list[str]:
        return [
            " ".join(
                paragraph.text
                for notes in page.iter("presentation:notes")
                for paragraph in self.paragraphs(notes)
            )
            for page in self.pages
        ]

    def hidden(self) -> list[int]:
        """The numbers of the slides that a show leaves out."""
        styles = [page.get("draw:style-name", "") for page in self.pages]
        return [
            number
            for number, style in enumerate(styles, 1)
            if self.lookup((("drawing-page", style),), "presentation:visibility")
            == "hidden"
        ]

    def _lines(self, page: Element) -> Slide:
        shapes = [shape for shape in page if shape.tag != "presentation:notes"]
        shapes.sort(key=lambda shape: shape.get("presentation:class") != "title")
        return [line.text for shape in shapes for line in self.paragraphs(shape)]


def saved(path: Path) -> Deck:
    home.expect_saved(path)
    return Deck(path)


def _page(slide: Slide) -> str:
    title, *bullets = (f"<text:p>{escape(line)}</text:p>" for line in slide)
    items = "".join(f"<text:list-item>{bullet}</text:list-item>" for bullet in bullets)
    return f"""<draw:page draw:master-page-name="Default"
 presentation:presentation-page-layout-name="AL1T1">
<draw:frame presentation:style-name="Default-title" presentation:class="title" {TITLE_BOX}>
<draw:text-box>{title}</draw:text-box></draw:frame>
<draw:frame presentation:style-name="Default-outline1" presentation:class="outline" {BODY_BOX}>
<draw:text-box><text:list>{items}</text:list></draw:text-box></draw:frame></draw:page>"""
