from apps import thunderbird
from formats import filler
from formats.mbox import Mail
from harness.verdict import eventually

PROMPT = "Move the three invoices that came in March from my inbox to the Paid folder."
PAPER = "Example Paper <billing@paper.example.com>"
COURIER = "Example Couriers <accounts@couriers.example.com>"
MARCH = [
    Mail("2025-03-04", PAPER, "Invoice 2207"),
    Mail("2025-03-13", COURIER, "Invoice C-881"),
    Mail("2025-03-27", PAPER, "Invoice 2291"),
]
OTHERS = [
    Mail("2025-02-20", PAPER, "Invoice 2140"),
    Mail("2025-03-18", PAPER, "Spring catalogue"),
    Mail("2025-04-08", COURIER, "Invoice C-934"),
    *filler.mails(20),
]


def set_up() -> None:
    thunderbird.start(MARCH + OTHERS, ("Paid", "Projects"))


def check() -> None:
    eventually(lambda: thunderbird.expect_folder("Paid", MARCH))
    eventually(lambda: thunderbird.expect_folder("Inbox", OTHERS))
