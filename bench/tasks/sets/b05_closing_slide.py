from apps import office
from formats import odp
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    'Add a slide at the end titled "Next steps" with two bullet points, "Collect your '
    'badge" and "Meet your mentor". Save it.'
)
FILE = DOCUMENTS / "welcome.odp"
SLIDES = [
    ["Welcome", "Your first week"],
    ["Who we are", "Forty people", "Three offices"],
    ["Working hours", "Core time is 10 to 3", "Fridays from home"],
    ["Getting help", "Ask the front desk", "Read the handbook"],
]


def set_up() -> None:
    odp.write(FILE, SLIDES)
    office.start(FILE)


def check() -> None:
    added = ["Next steps", "Collect your badge", "Meet your mentor"]
    expect_equal("the slides", odp.saved(FILE).slides(), [*SLIDES, added])
