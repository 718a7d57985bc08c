"""The dull surroundings of what a task is about, the same on every run."""

import random

from formats.mbox import Mail

SENTENCES = [
    "Each team keeps its own list of open points and reviews it once a week.",
    "Requests that arrive after noon are handled on the next working day.",
    "The figures are drawn from the monthly reports of the regional offices.",
    "Any exception needs the written agreement of the head of department.",
    "Staff who are new to the process should work with a colleague at first.",
    "Records are stored on the shared drive and checked every quarter.",
    "Suppliers are told of any change well before it takes effect.",
    "Where two rules conflict, the more recent one applies.",
    "The office manager collects comments and answers them in writing.",
    "Costs are charged to the team that placed the order.",
    "A short summary goes to the board at the end of the year.",
    "Equipment that is no longer needed goes back to the store room.",
]
COLLEAGUES = ["Alex Demo", "Kim Mockley", "Sam Testa", "Jo Exemplar", "Pat Placeholder"]
TOPICS = ["Team lunch", "Parking", "Printer", "Rota", "Fire drill", "Training", "Desks"]
KINDS = ["update", "question", "reminder", "notes", "next week", "feedback"]


def paragraph(seed: int, sentences: int = 5) -> str:
    return " ".join(random.Random(seed).sample(SENTENCES, sentences))


def mails(count: int) -> list[Mail]:
    """Up to 42 mails from colleagues, from January to June 2025."""
    subjects = [f"{topic}: {kind}" for kind in KINDS for topic in TOPICS]
    made = []
    for number, subject in enumerate(subjects[:count]):
        name = COLLEAGUES[number % len(COLLEAGUES)]
        sender = f"{name} <{name.split()[0].lower()}@example.com>"
        date = f"2025-{number % 6 + 1:02}-{number * 5 % 27 + 1:02}"
        made.append(Mail(date, sender, subject, paragraph(number, 2)))
    return made
