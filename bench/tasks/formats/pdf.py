"""Writes plain PDF files."""


def document(*pages: list[str]) -> bytes:
    """A4 pages of lines. The first line of each is its heading."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for heading, *lines in pages:
        stream = f"BT 60 770 Td 20 TL /F 18 Tf {_string(heading)} Tj T* /F 11 Tf "
        stream += "".join(f"{_string(line)} ' " for line in lines) + "ET"
        objects.append(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] "
            f"/Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>"
        )
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    text += (
        f"xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R >>\n"
        f"startxref\n{len(text)}\n%%EOF\n"
    )
    return text.encode("cp1252")


def _string(text: str) -> str:
    return "(" + "".join("\\" + c if c in "\\()" else c for c in text) + ")"
