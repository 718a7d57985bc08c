from apps import office
from formats import filler, odt
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    "Make the title of this memo bold and centred, and fix the misspelt word on "
    "page 3. Then save it."
)
FILE = DOCUMENTS / "memo.odt"
TITLE = "Moving to the new office"


def set_up() -> None:
    odt.write(
        FILE,
        TITLE,
        "To all staff, from the facilities team",
        "# Background",
        *map(filler.paragraph, range(3)),
        "## Timetable",
        *map(filler.paragraph, range(3, 6)),
        "## On the day",
        filler.paragraph(6),
        "You will recieve your new badge at the front desk on Monday morning.",
        filler.paragraph(7),
    )
    office.start(FILE)


def check() -> None:
    old, new = odt.saved(FILE)
    odt.expect_text(old, new, lambda text: text.replace("recieve", "receive"))
    title = new.paragraph(TITLE)
    expect_equal("the title's bold text", title.bold, [TITLE])
    expect_equal("the title's alignment", title.alignment, "center")
    odt.expect_looks_kept(old, new, but=[TITLE])
