from apps import file_managers
from formats import pdf
from harness import home
from harness.home import DOCUMENTS

PROMPT = (
    "In Scans/2025, rename scan0007.pdf to lease-signed.pdf, and put a copy of it in "
    "the Contracts folder in Documents."
)


def set_up() -> None:
    for year in ("2024", "2025"):
        for number in range(1, 10):
            scan = DOCUMENTS / "Scans" / year / f"scan{number:04}.pdf"
            home.write(scan, pdf.document([f"Scan {number} of {year}"]))
    home.write(DOCUMENTS / "Contracts/cleaning.pdf", pdf.document(["Cleaning"]))
    home.write(DOCUMENTS / "Letters/bank.txt", "Dear Sir or Madam,\n")
    file_managers.start_nautilus(DOCUMENTS)


def check() -> None:
    scan = DOCUMENTS / "Scans/2025/scan0007.pdf"
    home.expect_files(
        {
            scan.with_name("lease-signed.pdf"): scan,
            DOCUMENTS / "Contracts/lease-signed.pdf": scan,
            scan: None,
        }
    )
