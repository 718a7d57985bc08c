from apps import office
from formats import filler, odt
from harness.home import DOCUMENTS
from harness.verdict import expect_equal, only

PROMPT = (
    "Find the sentence about the mileage rate in this handbook and add a comment to it "
    'that says "Check this with payroll". Save it.'
)
FILE = DOCUMENTS / "handbook.odt"
CHAPTERS = (
    "Hours Leave Sickness Training Equipment Security Visitors Travel Conduct Leaving"
)
MILEAGE = "Journeys in your own car are repaid at a mileage rate of 38 cents."


def set_up() -> None:
    blocks = ["# Staff handbook", filler.paragraph(99)]
    for number, chapter in enumerate(CHAPTERS.split()):
        texts = [filler.paragraph(number * 5 + n) for n in range(5)]
        if chapter == "Travel":
            texts.insert(3, MILEAGE)
        blocks += [f"## {chapter}", *texts]
    odt.write(FILE, *blocks)
    office.start(FILE)


def check() -> None:
    old, new = odt.saved(FILE)
    odt.expect_text(old, new)
    odt.expect_looks_kept(old, new)
    only("comments", list(new.content.iter("office:annotation")))
    there = list(new.paragraph(MILEAGE).element.iter("office:annotation"))
    lines = new.paragraphs(only("comments on the sentence", there))
    texts = [line.text.rstrip(".") for line in lines]
    expect_equal("the comment", texts, ["Check this with payroll"])
