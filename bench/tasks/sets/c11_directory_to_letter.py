from apps import browser, office, site
from formats import filler, odt
from harness.home import DOCUMENTS

PROMPT = (
    "Replace the two placeholders in this letter with Jo Exemplar's phone number and "
    "room, from the staff directory that's open in the browser. Save the letter."
)
FILE = DOCUMENTS / "letter.odt"
TITLE = "Staff directory"


def set_up() -> None:
    pages, links = {}, ""
    for number, name in enumerate(sorted([*filler.COLLEAGUES, "Jo Dummett"])):
        links += f'<li><a href="person{number}.html">{name}</a>'
        pages[f"person{number}"] = site.page(
            name,
            f"<table><tr><th>Phone<td>555-01{20 + number * 13}"
            f"<tr><th>Fax<td>555-01{10 + number}"
            f"<tr><th>Room<td>B{204 + number * 7}</table>",
            '<a href="/">Directory</a>',
        )
    odt.write(
        FILE,
        "Dear Ms Fictiva,",
        "Thank you for your application. We would like to meet you next Tuesday.",
        "Please ask for Jo Exemplar in room [ROOM] when you arrive. If you are "
        "delayed, call [PHONE] and leave a message.",
        "Yours sincerely,",
        "Robin Sample",
    )
    browser.start(
        site.serve(index=site.page(TITLE, f"<ul>{links}</ul>"), **pages), TITLE
    )
    office.start(FILE)


def check() -> None:
    old, new = odt.saved(FILE)
    odt.expect_text(
        old,
        new,
        lambda text: text.replace("[ROOM]", "B218").replace("[PHONE]", "555-0146"),
    )
    odt.expect_looks_kept(old, new)
