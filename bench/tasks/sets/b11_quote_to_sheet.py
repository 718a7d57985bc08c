from apps import office, thunderbird
from formats import filler, ods
from formats.mbox import Mail
from harness.home import DOCUMENTS

PROMPT = (
    "Example Catering has emailed me a revised quote. Fill in their price per head and "
    "delivery charge from it in this comparison, and save."
)
FILE = DOCUMENTS / "catering.ods"
CATERER = "Example Catering <sales@catering.example.com>"
QUOTE = "Dear Robin,\n\nWe can offer {} per head, plus {} for delivery.\n\nRegards"
MAILS = [
    Mail("2025-05-06", CATERER, "Your quote", QUOTE.format("24.50", "60")),
    Mail("2025-05-19", CATERER, "Your quote, revised", QUOTE.format("21.75", "45")),
    *filler.mails(14),
]


def comparison(*quote: float) -> ods.Rows:
    return [
        ("Caterer", "Price per head", "Delivery"),
        ("Example Buffets", 23, 50),
        ("Example Catering", *quote),
        ("Example Kitchen", 19.9, 120),
    ]


def set_up() -> None:
    ods.write(FILE, {"Quotes": comparison()})
    thunderbird.start(MAILS)
    office.start(FILE)


def check() -> None:
    ods.saved(FILE)["Quotes"].expect_values(comparison(21.75, 45))
    thunderbird.expect_folder("Inbox", MAILS)
