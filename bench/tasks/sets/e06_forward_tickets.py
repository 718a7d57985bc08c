from apps import thunderbird
from formats import filler, pdf
from formats.mbox import Mail
from harness.verdict import eventually, expect, expect_equal, only

PROMPT = (
    "Forward the email with the trade fair tickets to sam@example.com, with the note "
    '"Please print these". Leave it saved in Drafts, I\'ll send it tomorrow.'
)
FAIR = "Example Trade Fair <visitors@fair.example.com>"
TICKETS = pdf.document(["Example Trade Fair", "Two day tickets, hall 3"])
MAILS = [
    Mail("2025-04-14", FAIR, "Trade fair tickets go on sale", "Book from Monday."),
    Mail("2025-06-03", FAIR, "Your tickets", "Enjoy!", {"tickets.pdf": TICKETS}),
    *filler.mails(12),
]


def set_up() -> None:
    thunderbird.start(MAILS)


def check() -> None:
    eventually(check_draft)
    thunderbird.expect_folder("Inbox", MAILS)
    thunderbird.expect_folder("Unsent Messages", [])


def check_draft() -> None:
    draft = only("drafts", thunderbird.messages("Drafts"))
    expect_equal("the recipients", draft.addresses("To"), ["sam@example.com"])
    expect_equal("the copies", draft.addresses("Cc") + draft.addresses("Bcc"), [])
    expect("please print these" in draft.body.lower(), "the draft lacks the note")
    # In a mail forwarded as an attachment, the tickets are one level down.
    parts = [part.get_payload(decode=True) for part in draft.message.walk()]
    expect(TICKETS in parts, "the draft does not carry the tickets")
