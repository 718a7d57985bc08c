from apps import file_managers, office
from formats import ods, pdf
from harness import home

PROMPT = (
    "The register that I have open in the spreadsheet shows which contracts have "
    "ended. Move their PDFs from this folder into its Archive folder."
)
REGISTER = home.DOCUMENTS / "register.ods"
FOLDER = home.DOCUMENTS / "Contracts"
CONTRACTS = [
    ("K-101", "Example Cleaning", "Running"),
    ("K-102", "Example Couriers", "Ended"),
    ("K-103", "Example Paper", "Running"),
    ("K-104", "Example Catering", "Under review"),
    ("K-105", "Example Plants", "Ended"),
    ("K-106", "Example Lifts", "Running"),
    ("K-107", "Example Furniture", "Running"),
]


def set_up() -> None:
    for number, supplier, _status in CONTRACTS:
        home.write(FOLDER / f"{number}.pdf", pdf.document([number, supplier]))
    home.write(FOLDER / "Archive/K-094.pdf", pdf.document(["K-094", "Example Inks"]))
    ods.write(REGISTER, {"Register": [("Contract", "Supplier", "Status"), *CONTRACTS]})
    office.start(REGISTER)
    file_managers.start_thunar(FOLDER)


def check() -> None:
    ended = [FOLDER / f"{row[0]}.pdf" for row in CONTRACTS if row[2] == "Ended"]
    moved = {FOLDER / "Archive" / source.name: source for source in ended}
    home.expect_files({**moved, **dict.fromkeys(ended)})
