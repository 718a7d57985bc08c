from apps import office
from formats import filler, odt
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    "In the table of actions, delete the row about the coffee machine and add a row at "
    "the bottom: Renew the lease, owner Sam Testa, due in October. Save the minutes."
)
FILE = DOCUMENTS / "minutes.odt"
ACTIONS = [
    ["Action", "Owner", "Due"],
    ["Order new badges", "Alex Demo", "June"],
    ["Repair the coffee machine", "Jo Exemplar", "June"],
    ["Book the summer outing", "Kim Mockley", "July"],
    ["Update the fire plan", "Pat Placeholder", "September"],
]
OPENING = ["# Minutes of the office meeting", filler.paragraph(1), "# Actions"]
CLOSING = "The next meeting is on the first Monday of the month."


def set_up() -> None:
    odt.write(FILE, *OPENING, ACTIONS, CLOSING)
    office.start(FILE)


def check() -> None:
    old, new = odt.saved(FILE)
    wanted = [*ACTIONS[:2], *ACTIONS[3:], ["Renew the lease", "Sam Testa", "October"]]
    expect_equal("the table", new.table(), wanted)
    cells = [cell for row in wanted for cell in row]
    around = [*old.texts[: len(OPENING)], *cells, CLOSING]
    expect_equal("the paragraphs", new.texts, around)
    odt.expect_looks_kept(old, new)
