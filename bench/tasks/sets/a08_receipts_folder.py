from apps import file_managers
from formats import pdf
from harness import home
from harness.home import DOWNLOADS

PROMPT = "Make a folder called Receipts in here and move the four receipt PDFs into it."
RECEIPTS = ["cafe-receipt", "hotel-receipt", "receipt-0412", "taxi-receipt"]
OTHERS = ["agenda", "floor-plan", "manual", "price-list", "timetable"]


def set_up() -> None:
    for name in RECEIPTS + OTHERS:
        home.write(DOWNLOADS / f"{name}.pdf", pdf.document([name]))
    home.write(DOWNLOADS / "notes.txt", "Ask about the parking permit.\n")
    file_managers.start_thunar(DOWNLOADS)


def check() -> None:
    sources = [DOWNLOADS / f"{name}.pdf" for name in RECEIPTS]
    moved = {DOWNLOADS / "Receipts" / source.name: source for source in sources}
    home.expect_files({**moved, **dict.fromkeys(sources)})
