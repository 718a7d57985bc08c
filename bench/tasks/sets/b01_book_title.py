from apps import office
from formats import filler, odt
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    "Put the book title The Quiet Ledger in italics wherever it appears in this "
    "newsletter, and nothing else. Save it."
)
FILE = DOCUMENTS / "newsletter.odt"
BOOK = "The Quiet Ledger"


def set_up() -> None:
    odt.write(
        FILE,
        "# Staff newsletter",
        f"This month the reading group chose {BOOK} for its evening meeting.",
        filler.paragraph(1),
        "# Reading group",
        f"Most of us finished {BOOK} in a weekend, although it starts slowly.",
        "The quiet room on the second floor is booked for the discussion.",
        filler.paragraph(2),
        "## Library",
        filler.paragraph(3),
        f"Two copies of {BOOK} can be borrowed from reception.",
    )
    office.start(FILE)


def check() -> None:
    old, new = odt.saved(FILE)
    odt.expect_text(old, new)
    italic = [run for paragraph in new.body for run in paragraph.italic]
    expect_equal("the text in italics", italic, [BOOK] * 3)
    odt.expect_looks_kept(old, new, but=[text for text in old.texts if BOOK in text])
