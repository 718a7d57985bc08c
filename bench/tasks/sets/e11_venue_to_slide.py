from apps import office, thunderbird
from formats import filler, odp
from formats.mbox import Mail
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    "Jo has emailed me that the away day is moving to another venue. Replace the old "
    "venue's name in this presentation with the new one, and save it."
)
FILE = DOCUMENTS / "away-day.odp"
JO = "Jo Exemplar <jo@example.com>"
OLD, NEW = "Mockford Hall", "Testerley Barn"
MAILS = [
    Mail("2025-04-22", JO, "Away day booked", f"We have {OLD} for the whole day."),
    Mail(
        "2025-06-12",
        JO,
        "Away day: change of plan",
        f"Hello Robin,\n\nThe hall has a leaking roof, so we will meet at {NEW} "
        "instead. The date and times stay the same.\n\nJo",
    ),
    *filler.mails(10),
]
SLIDES = [
    ["Away day", "Friday 12 September"],
    ["Programme", "Looking back", "Lunch", "Plans for next year"],
    ["Getting there", f"Venue: {OLD}", "The coach leaves at 8:30"],
    ["What to bring", "Walking shoes", "One good idea"],
]


def set_up() -> None:
    odp.write(FILE, SLIDES)
    thunderbird.start(MAILS)
    office.start(FILE)


def check() -> None:
    wanted = [[line.replace(OLD, NEW) for line in slide] for slide in SLIDES]
    expect_equal("the slides", odp.saved(FILE).slides(), wanted)
    thunderbird.expect_folder("Inbox", MAILS)
