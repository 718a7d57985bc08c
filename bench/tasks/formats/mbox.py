"""Mail folders, as Thunderbird keeps them."""

import email.policy
import email.utils
import html
import mimetypes
import re
import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.message import EmailMessage
from pathlib import Path

# Bits of the X-Mozilla-Status header.
READ, EXPUNGED = 0x1, 0x8


@dataclass(frozen=True)
class Mail:
    date: str
    sender: str
    subject: str
    body: str = "Hello Robin,\n\nThe details are in the usual place.\n\nRegards"
    attachments: dict[str, bytes] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return f"<{zlib.crc32((self.date + self.subject).encode())}@example.com>"


@dataclass(frozen=True)
class Stored:
    message: EmailMessage

    @property
    def subject(self) -> str:
        return str(self.message["Subject"] or "").strip()

    @property
    def body(self) -> str:
        """The words of the body, with single spaces and no markup."""
        part = self.message.get_body(("plain", "html"))
        text = part.get_content() if part else ""
        if part and part.get_content_subtype() == "html":
            text = html.unescape(re.sub(r"<[^>]*>", " ", text))
        return " ".join(text.split())

    @property
    def attachments(self) -> dict[str, bytes]:
        parts = self.message.iter_attachments()
        return {part.get_filename(""): part.get_content() for part in parts}

    def addresses(self, header: str) -> list[str]:
        found = email.utils.getaddresses(self.message.get_all(header, []))
        return sorted(address.lower() for _name, address in found)


def folder(mails: list[Mail]) -> bytes:
    return b"".join(_entry(mail) for mail in sorted(mails, key=lambda m: m.date))


def read(file: Path) -> list[Stored]:
    """A moved or deleted message stays in the file with a mark, and is left out."""
    stored = []
    for entry in re.split(rb"(?m)^From (?:.*)\n", file.read_bytes())[1:]:
        message = email.message_from_bytes(entry, policy=email.policy.default)
        assert isinstance(message, EmailMessage)
        if not int(message.get("X-Mozilla-Status", "0"), 16) & EXPUNGED:
            stored.append(Stored(message))
    return stored


def _entry(mail: Mail) -> bytes:
    date = datetime.fromisoformat(mail.date).replace(hour=9, tzinfo=UTC)
    message = EmailMessage()
    message["X-Mozilla-Status"] = f"{READ:04x}"
    message["X-Mozilla-Status2"] = "00000000"
    message["Message-ID"] = mail.id
    message["Date"] = email.utils.format_datetime(date)
    message["From"] = mail.sender
    message["To"] = "Robin Sample <robin@example.com>"
    message["Subject"] = mail.subject
    message.set_content(mail.body)
    for name, content in mail.attachments.items():
        main, sub = (mimetypes.guess_type(name)[0] or "application/x-data").split("/")
        message.add_attachment(content, maintype=main, subtype=sub, filename=name)
    return f"From - {date.ctime()}\n".encode() + message.as_bytes() + b"\n"
