import re

from apps import thunderbird
from formats import filler
from harness.verdict import eventually, expect_equal

PROMPT = (
    'Set my email signature to "Robin Sample, Office Manager", and have replies to my '
    "mail go to office@example.com."
)


def set_up() -> None:
    thunderbird.start(filler.mails(10))


def identity(name: str) -> str:
    return str(thunderbird.preference(f"mail.identity.id1.{name}") or "").strip()


def check() -> None:
    eventually(check_identity)


def check_identity() -> None:
    expect_equal(
        "the signature", identity("htmlSigText"), "Robin Sample, Office Manager"
    )
    reply_to = re.findall(r"[\w.]+@[\w.]+", identity("reply_to"))
    expect_equal("the reply address", reply_to, ["office@example.com"])
    expect_equal("the account's address", identity("useremail"), "robin@example.com")
    expect_equal("the account's name", identity("fullName"), "Robin Sample")
