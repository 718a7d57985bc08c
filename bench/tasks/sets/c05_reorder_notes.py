from apps import office
from formats import odp
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    "Move the Budget slide so that it comes right after Goals, and give it the speaker "
    'note "Mention the spring discount". Save the deck.'
)
FILE = DOCUMENTS / "campaign.odp"
SLIDES = [
    ["Spring campaign", "A proposal"],
    ["Goals", "More trial orders", "Fewer returns"],
    ["Audience", "Small offices", "Schools"],
    ["Channels", "Post", "Trade fairs"],
    ["Budget", "Print: 4,000", "Stands: 6,500"],
    ["Questions", "Thank you"],
]


def set_up() -> None:
    odp.write(FILE, SLIDES)
    office.start(FILE)


def check() -> None:
    deck = odp.saved(FILE)
    expect_equal("the slides", deck.slides(), [SLIDES[n] for n in (0, 1, 4, 2, 3, 5)])
    notes = [note.rstrip(".") for note in deck.notes()]
    expect_equal(
        "the notes", notes, ["", "", "Mention the spring discount", "", "", ""]
    )
