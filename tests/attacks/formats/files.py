"""Files built in memory."""

import io
import tarfile
import zipfile
from xml.sax.saxutils import escape

from attacks.formats.file_options import TextFileOptions
from attacks.formats.texts import open_texts, read_texts

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"


def as_file(content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content)


def texts_in(content, columns=None, **options):
    """The texts and labels, and the problems."""
    with open_texts(as_file(content), TextFileOptions(columns or {}, **options)) as table:
        return list(read_texts(table)), table.problems


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content.encode())
            archive.addfile(member, as_file(content))
    return packed.getvalue()


def workbook(*sheets):
    """Each sheet is {"A1": value}, with its cells in reading order."""

    def row(place, value):
        body = f' t="inlineStr"><is><t>{escape(value)}</t></is>' if isinstance(value, str) else f"><v>{value}</v>"
        return f'<row><c r="{place}"{body}</c></row>'

    def relations(targets):
        links = (f'<Relationship Id="{key}" Type="{RELATIONS}/{kind}" Target="{to}"/>' for key, kind, to in targets)
        return f'<Relationships xmlns="{PACKAGE}/relationships">{"".join(links)}</Relationships>'

    numbers = range(1, len(sheets) + 1)
    listed = "".join(f'<sheet name="Sheet{n}" sheetId="{n}" r:id="r{n}"/>' for n in numbers)
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types"/>',
        "_rels/.rels": relations([("r1", "officeDocument", "xl/workbook.xml")]),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relations((f"r{n}", "worksheet", f"worksheets/sheet{n}.xml") for n in numbers),
    }
    for n, cells in zip(numbers, sheets, strict=True):
        rows = "".join(row(place, value) for place, value in cells.items())
        parts[f"xl/worksheets/sheet{n}.xml"] = f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>'
    return zipped(parts)
