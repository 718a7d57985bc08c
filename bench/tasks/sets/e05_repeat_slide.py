from apps import office
from formats import odp
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    "We're running the workshop a second time after lunch. Put a copy of the Morning "
    'group slide straight after it, title the copy "Afternoon group", and save.'
)
FILE = DOCUMENTS / "first-aid.odp"
SLIDES = [
    ["First aid day", "For all floor wardens"],
    ["Your trainers", "Jo Exemplar", "Sam Testa"],
    ["Morning group", "Calling for help", "Cuts and burns", "Practice in pairs"],
    ["Certificates", "Sent by post", "Valid for three years"],
]


def set_up() -> None:
    odp.write(FILE, SLIDES)
    office.start(FILE)


def check() -> None:
    deck = odp.saved(FILE)
    copy = ["Afternoon group", *SLIDES[2][1:]]
    expect_equal("the slides", deck.slides(), [*SLIDES[:3], copy, SLIDES[3]])
    expect_equal("the hidden slides", deck.hidden(), [])
