from apps import file_managers
from formats import pdf
from harness import home

PROMPT = (
    'There are three duplicates in this folder, with "(copy)" in their names. Delete '
    "them for good and leave everything else."
)
FOLDER = home.DOCUMENTS / "Statements"
MONTHS = [f"{year}-{month:02}" for year in range(2020, 2025) for month in range(1, 13)]
COPIES = [FOLDER / f"{month} (copy).pdf" for month in ("2020-03", "2022-09", "2024-11")]


def set_up() -> None:
    for file in [*(FOLDER / f"{month}.pdf" for month in MONTHS), *COPIES]:
        home.write(file, pdf.document([f"Statement for {file.name[:7]}"]))
    file_managers.start_thunar(FOLDER)


def check() -> None:
    home.expect_files(dict.fromkeys(COPIES))
