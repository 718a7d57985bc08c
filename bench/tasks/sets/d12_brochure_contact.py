import re

from apps import thunderbird, viewers
from formats import filler, pdf
from harness import home
from harness.verdict import eventually, expect, only

PROMPT = (
    "This brochure names our account manager near the end. Add that person to my "
    "Thunderbird address book, with their name, email address and phone number."
)
FILE = home.DOWNLOADS / "brochure.pdf"
CONTACTS = [
    "Your contacts",
    "Technical support: Lee Dummett, lee@print.example.com, 555-0117",
    "Account manager: Dana Fictiva, dana@print.example.com, 555-0164",
    "Billing: Chris Specimen, chris@print.example.com, 555-0182",
]


def set_up() -> None:
    topics = ["Example Print", "Our services", "Delivery"]
    pages = [[topic, *filler.SENTENCES[n::3]] for n, topic in enumerate(topics)]
    home.write(FILE, pdf.document(*pages, CONTACTS, ["Terms", *filler.SENTENCES[:3]]))
    thunderbird.start(filler.mails(6))
    viewers.start_pdf_viewer(FILE)


def check() -> None:
    eventually(check_contact)


def check_contact() -> None:
    card = only("contacts", thunderbird.contacts())
    wanted = {
        "name": r"FN\b.*:Dana Fictiva|N\b.*:Fictiva;Dana;.*",
        "email address": r"EMAIL\b.*:dana@print\.example\.com",
        "phone number": r"TEL\b.*:555[- ]?0164",
    }
    for what, pattern in wanted.items():
        found = any(re.fullmatch(pattern, line) for line in card.splitlines())
        expect(found, f"the contact lacks the right {what}: {card!r}")
