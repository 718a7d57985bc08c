"""A site on loopback that keeps the forms that it is sent."""

import email.policy
import sys
from dataclasses import dataclass
from email.message import EmailMessage
from pathlib import Path

from harness import home, processes
from harness.verdict import expect_equal, only, wait_for

FOLDER = home.STATE / "site"
STYLE = """
body { font: 15px sans-serif; margin: 0; color: #222 }
header { background: #24466b; color: white; padding: 12px 32px }
header a { color: white; margin-left: 24px }
main { padding: 8px 32px; max-width: 760px }
label, fieldset { display: block; margin: 12px 0 4px }
input, select, textarea, button { font: inherit; padding: 4px 8px }
td, th { border-bottom: 1px solid #ccc; padding: 6px 14px; text-align: left }
"""


@dataclass(frozen=True)
class Form:
    """What was sent, by field. A file is its name and its bytes."""

    values: dict[str, list[str]]
    files: dict[str, list[tuple[str, bytes]]]

    def text(self, name: str) -> str:
        return " ".join(" ".join(self.values.get(name, [])).split())

    def expect(self, **wanted: str) -> None:
        for name, value in wanted.items():
            expect_equal(f"the field {name}", self.text(name), value)

    def expect_upload(self, field: str, name: str, content: bytes) -> None:
        found = only("uploaded files", self.files.get(field, []))
        expect_equal(f"the upload {found[0]} being {name}", found[1] == content, True)


def page(title: str, body: str, navigation: str = "") -> str:
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f"<style>{STYLE}</style><header><b>Example Ltd</b>{navigation}</header>"
        f"<main><h1>{title}</h1>{body}</main></html>"
    )


def form(button: str, *fields: str) -> str:
    return (
        '<form method="post" action="/sent.html" enctype="multipart/form-data">'
        f"{''.join(fields)}<p><button>{button}</button></form>"
    )


def field(name: str, label: str, kind: str = "text", attributes: str = "") -> str:
    return (
        f'<label for="{name}">{label}</label>'
        f'<input id="{name}" name="{name}" type="{kind}" {attributes}>'
    )


def select(name: str, label: str, options: list[str], attributes: str = "") -> str:
    listed = "".join(f"<option>{option}</option>" for option in options)
    return (
        f'<label for="{name}">{label}</label>'
        f'<select id="{name}" name="{name}" {attributes}>{listed}</select>'
    )


def choice(name: str, label: str, kind: str = "checkbox", attributes: str = "") -> str:
    box = f'<input type="{kind}" name="{name}" value="{label}" {attributes}>'
    return f"<label>{box} {label}</label>"


def serve(**pages: str) -> str:
    """Serves each page as NAME.html, and returns the address of `index`."""
    pages["sent"] = page("Thank you", '<p>We have your entry. <a href="/">Home</a>')
    for name, html in pages.items():
        home.write(FOLDER / "pages" / f"{name}.html", html)
    server = Path(__file__).resolve().with_name("site_server.py")
    processes.start(sys.executable, "-I", server, FOLDER)
    wait_for("the site to listen", (FOLDER / "port").exists)
    return address()


def address() -> str:
    return f"http://127.0.0.1:{(FOLDER / 'port').read_text()}/"


def sent_form() -> Form:
    """The one form that was sent."""
    file = only("submitted forms", sorted(FOLDER.glob("*.form")))
    message = email.message_from_bytes(file.read_bytes(), policy=email.policy.HTTP)
    assert isinstance(message, EmailMessage)
    sent = Form({}, {})
    for part in message.iter_parts():
        name = str(part.get_param("name", header="content-disposition"))
        content = part.get_payload(decode=True)
        assert isinstance(content, bytes)
        if filename := part.get_filename():
            sent.files.setdefault(name, []).append((filename, content))
        else:
            sent.values.setdefault(name, []).append(content.decode())
    return sent
