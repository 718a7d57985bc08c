from apps import office
from formats import odp
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    'Change the title of slide 3 to "Results by region" and delete the slide about '
    "the old pricing. Save the presentation."
)
FILE = DOCUMENTS / "sales-review.odp"
SLIDES = [
    ["Sales review", "Second quarter"],
    ["Agenda", "Results", "Pricing", "Outlook"],
    ["Numbers", "North is up 8%", "South is level", "West is down 2%"],
    ["New pricing", "Three plans", "Yearly discount"],
    ["Old pricing", "One plan", "No discount"],
    ["Outlook", "Two new resellers", "A steady autumn"],
]


def set_up() -> None:
    odp.write(FILE, SLIDES)
    office.start(FILE)


def check() -> None:
    renamed = ["Results by region", *SLIDES[2][1:]]
    wanted = [*SLIDES[:2], renamed, SLIDES[3], SLIDES[5]]
    expect_equal("the slides", odp.saved(FILE).slides(), wanted)
