from apps import office
from formats import filler, odt
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    "The project is now called Kestrel, so replace Heron with that everywhere in this "
    'plan. Also give the line "Next steps" the same heading style as the other '
    "headings, and save."
)
FILE = DOCUMENTS / "project-plan.odt"


def set_up() -> None:
    blocks = ["# Project Heron", "This plan sets out how Heron will be delivered."]
    for number, topic in enumerate(["Scope", "Budget", "Staffing", "Risks"]):
        blocks += [
            f"# {topic}",
            f"The {topic.lower()} of Heron will be agreed in week {number + 2}.",
            *map(filler.paragraph, range(number * 3, number * 3 + 3)),
        ]
    blocks += ["Next steps", "The Heron team meets on Friday to confirm these dates."]
    odt.write(FILE, *blocks)
    office.start(FILE)


def check() -> None:
    old, new = odt.saved(FILE)
    odt.expect_text(old, new, lambda text: text.replace("Heron", "Kestrel"))
    level = new.paragraph("Next steps").heading_level
    expect_equal('the heading level of "Next steps"', level, 1)
    odt.expect_looks_kept(old, new, but=["Next steps"])
