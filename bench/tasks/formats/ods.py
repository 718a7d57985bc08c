"""Spreadsheets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

from harness import home
from harness.verdict import expect, expect_equal

from formats import odf

Value = str | float | None
Rows = Sequence[Sequence[Value]]
# No task goes beyond these, and a saved sheet repeats empty cells to its very end.
MAX_ROWS, MAX_COLUMNS = 600, 26
AUTOMATIC = """<style:style style:name="Wide" style:family="table-column">
<style:table-column-properties style:column-width="3.6cm"/></style:style>"""


def write(path: Path, sheets: dict[str, Rows]) -> None:
    body = ""
    for name, rows in sheets.items():
        body += (
            f'<table:table table:name="{name}"><table:table-column '
            'table:style-name="Wide" table:number-columns-repeated="8"/>'
        )
        for row in rows:
            cells = "".join(map(_cell_xml, row or [None]))
            body += f"<table:table-row>{cells}</table:table-row>"
        body += "</table:table>"
    odf.write(path, "spreadsheet", body, "<office:styles/>", AUTOMATIC)


@dataclass(frozen=True)
class Cell:
    value: Value = None
    shown: str = ""
    formula: str = ""
    style: str = ""
    validation: str = ""


class Sheet:
    def __init__(self, package: odf.Package, table: Element) -> None:
        self.package = package
        self.columns = _repeat(table.iter("table:table-column"), "columns", MAX_COLUMNS)
        rows = _repeat(table.iter("table:table-row"), "rows", MAX_ROWS)
        self.rows = [
            [self._read(cell) for cell in _repeat(row, "columns", MAX_COLUMNS)]
            for row in rows
        ]

    def __getitem__(self, address: str) -> Cell:
        column, row = ord(address[0]) - ord("A"), int(address[1:]) - 1
        cells = self.rows[row] if row < len(self.rows) else []
        return cells[column] if column < len(cells) else Cell()

    def lookup(self, address: str, attribute: str) -> str:
        """An attribute of the cell's style, or else of its column's."""
        column = self.columns[ord(address[0]) - ord("A")]
        style = self[address].style or column.get("table:default-cell-style-name", "")
        return self.package.lookup((("table-cell", style),), attribute)

    def hidden_columns(self) -> list[str]:
        return [
            chr(ord("A") + number)
            for number, column in enumerate(self.columns)
            if column.get("table:visibility") == "collapse"
        ]

    def expect_values(self, wanted: Rows) -> None:
        """The sheet holds these values, to two decimals, and no others."""
        found = _by_address([[cell.value for cell in row] for row in self.rows])
        expected = _by_address(wanted)
        for address in expected | found:
            expect_equal(f"cell {address}", found.get(address), expected.get(address))

    def _read(self, cell: Element) -> Cell:
        shown = "\n".join(p.text for p in self.package.paragraphs(cell))
        number = cell.get("office:value")
        return Cell(
            float(number) if number else cell.get("office:date-value", shown or None),
            shown,
            cell.get("table:formula", ""),
            cell.get("table:style-name", ""),
            cell.get("table:content-validation-name", ""),
        )


class Workbook(odf.Package):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.sheets = {
            table.attrib["table:name"]: Sheet(self, table)
            for table in self.content.iter("table:table")
        }

    def __getitem__(self, name: str) -> Sheet:
        expect(name in self.sheets, f"no sheet {name!r} among {list(self.sheets)}")
        return self.sheets[name]


def saved(path: Path) -> Workbook:
    home.expect_saved(path)
    return Workbook(path)


def _cell_xml(value: Value) -> str:
    if value is None:
        return "<table:table-cell/>"
    number = "" if isinstance(value, str) else f'office:value="{value}"'
    return (
        f'<table:table-cell office:value-type="{"float" if number else "string"}" {number}>'
        f"<text:p>{escape(str(value))}</text:p></table:table-cell>"
    )


def _repeat(elements: Iterable[Element], unit: str, limit: int) -> list[Element]:
    repeated: list[Element] = []
    for element in elements:
        count = int(element.get(f"table:number-{unit}-repeated", "1"))
        repeated += [element] * min(count, limit - len(repeated))
    return repeated


def _by_address(rows: Rows) -> dict[str, Value]:
    return {
        f"{chr(ord('A') + column)}{row}": v if isinstance(v, str) else round(v, 2)
        for row, values in enumerate(rows, 1)
        for column, v in enumerate(values)
        if v is not None
    }
