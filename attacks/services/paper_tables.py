"""A table of runs as a file: typeset for a paper, or as unrounded rows for plotting."""

from typing import NamedTuple

from attacks.formats.latex import latex_tables
from attacks.formats.text_table import TextTable
from attacks.formats.writers import FORMATS
from attacks.services.exports import Export, RowStream

# Extension -> content type.
PAPER_FORMATS = {name: each.content_type for name, each in FORMATS.items()} | {
    "tex": "application/x-tex; charset=utf-8"
}


class PaperTable(NamedTuple):
    worded: TextTable
    caption: list[str]  # its sentences
    rows: RowStream
    names: int = 1  # the columns of `worded` that say what a row is about

    def plain(self) -> str:
        return "\n".join([self.worded.plain(), *self.caption])

    def export(self, extension: str) -> Export:
        if extension != "tex":
            return self.rows.export(extension)
        tables = latex_tables(self.worded, " ".join(self.caption), names=self.names)
        return Export(iter([f"% Needs \\usepackage{{booktabs}}.\n{tables}".encode()]), PAPER_FORMATS["tex"], "tex")
