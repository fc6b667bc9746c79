"""Invented reports on two themes, and a minimal PDF."""

PLACES = ("north", "south", "east", "west", "capital", "coast")
PRESS = [
    f"In the {place}, censors closed newspapers and questioned editors. Journalists said that censors"
    " read every headline before printing, and that newspapers lost their licences. Editors and"
    " journalists appealed, but the censors did not answer the journalists."
    for place in PLACES
]
MINING = [
    f"Near the {place}, miners went on strike over wages and flooded shafts. Unions said that miners"
    " had waited months for wages, and that the shafts lacked pumps. The unions called another strike"
    " when the owners offered the miners only half of what the miners were owed."
    for place in PLACES
]


def write_reports(folder):
    folder.mkdir(exist_ok=True)
    (folder / "report-2019.txt").write_text("\n\n".join(PRESS[:5] + MINING[:1]), encoding="utf-8")
    (folder / "report-2020.txt").write_text("\n\n".join(PRESS[5:] + MINING[1:]), encoding="utf-8")
    return folder


def pdf(*pages):
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for text in pages:
        content = f"BT /F1 4 Tf 10 700 Td ({text}) Tj ET"
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >>"
            f" /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    body, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    return (
        f"{body}xref\n0 {size}\n0000000000 65535 f \n{offsets}"
        f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    ).encode("ascii")
