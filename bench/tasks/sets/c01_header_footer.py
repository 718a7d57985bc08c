from apps import office
from formats import filler, odt
from harness.home import DOCUMENTS
from harness.verdict import expect, expect_equal

PROMPT = (
    'Give this report a header that says "Internal use only" and put the page number '
    "in the footer. Save it."
)
FILE = DOCUMENTS / "annual-report.odt"


def set_up() -> None:
    blocks = ["# Annual report", filler.paragraph(0)]
    for number, topic in enumerate(["People", "Buildings", "Finance"], 1):
        blocks += [
            f"## {topic}",
            filler.paragraph(number),
            filler.paragraph(number + 9),
        ]
    odt.write(FILE, *blocks)
    office.start(FILE)


def check() -> None:
    old, new = odt.saved(FILE)
    odt.expect_text(old, new)
    odt.expect_looks_kept(old, new)
    headers = new.styles.iter("style:header")
    texts = [line.text for header in headers for line in new.paragraphs(header)]
    expect_equal("the header", texts, ["Internal use only"])
    footers = new.styles.iter("style:footer")
    numbers = [field for foot in footers for field in foot.iter("text:page-number")]
    expect(numbers, "the footer has no page number field")
