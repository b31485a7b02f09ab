"""Sets any table in LaTeX so that it fits the width of a two-column page, with no package but booktabs.

Every column is a share of the line and wraps its text, and nothing is scaled down. Columns that would not fit go on
in a further table, and so do rows, unless the next size of type keeps them together.
Widths are in ems of the usual size.
"""

import re
import zlib
from collections.abc import Iterator
from math import ceil

from attacks.formats.text_table import TextTable

PAGE_WIDTH = 42.0  # the narrowest in common use, which is a 12-point article's
PAGE_LINES = 38  # with the caption
GAP = 0.8  # between columns
NAME_WIDTH = 9.0  # that a column of names may claim before any figure
WIDEST_WORD = 7.5  # that may widen a column; a longer one is broken
SMALL_PRINT = 0.8  # the size of notes, and of what stands in brackets
SMALL_LINE = 0.75  # the height of a line of small print
SMALLER_TYPE = 1.13  # lines of \footnotesize in the height of one of \small
GROUP_GAP = 0.3  # above a group's heading, in lines
LONGEST_CELL = 300  # in characters, since a question with no title goes by its wording

Rows = list[list[str]]  # the first is the header

_GREEK = {"α": "alpha", "κ": "kappa", "ρ": "rho", "τ": "tau", "Δ": "Delta"}
_SIGNS = {"≤": "le", "≥": "ge", "≈": "approx", "×": "times", "±": "pm"}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"$\\{name}$" for character, name in (_GREEK | _SIGNS).items()}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": "$<$", ">": "$>$", "−": "$-$", "–": "--", "′": "$'$"}
    | {"“": "``", "”": "''", "„": ",,", "«": "``", "»": "''"}
    | {"[": "{[}", "*": "{*}"}  # these two would be read as arguments of the line break before them
)
_CHARACTER_WIDTHS = dict.fromkeys(" .,:;'-fijlt", 0.35) | dict.fromkeys("()Irs", 0.4) | dict.fromkeys("0123456789", 0.5)
_NAME_PART = re.compile(r"[\W_]*[^\W_]+[\W_]*|[\W_]+")  # of one such as bert-base_uncased/2
_BRACKET = re.compile(r"(?=\s\()")
_TABLE = r"""\begin{table*}
\centering\%s\setlength{\tabcolsep}{%s}
\begin{tabular}{@{}%s@{}}
\toprule
%s\midrule
%s\bottomrule
\end{tabular}
%s
\end{table*}
"""
_NOTES = "\\par\\smallskip\\parbox{\\linewidth}{\\scriptsize %s}\n"


def latex_tables(
    table: TextTable, caption: str, *, notes: str = "", reminder: str = "", names: int = 1, grouped: bool = False
) -> str:
    """The first `names` columns say what a row is about, and are repeated in each part. The others hold figures.

    If `grouped`, one more column comes before those, and is set as a heading over each run of rows that share it.
    The first part has the `caption` and the `notes`; later ones refer to it, and add the `reminder`.
    """
    rows = [[_cleaned(cell, LONGEST_CELL) for cell in row] for row in [table.header, *table.rows]]
    groups = [row.pop(0) if grouped else "" for row in rows]
    label = f"tab:advstudy-{zlib.crc32(ascii((rows, caption)).encode()):08x}"  # a paper may hold several studies
    first, later = _room(caption, notes), _room(f"Continues Table 10 (part 10 of 10). {reminder}")

    def split(room: float) -> list[tuple[Rows, list[float]]]:
        found: list[tuple[Rows, list[float]]] = []
        for block, widths in _blocks(rows, names):
            found += [(page, widths) for page in _pages(block, groups, widths, names, later if found else room, later)]
        return found

    size, parts = "small", split(first)
    if parts[1:] and len(whole := split(first * SMALLER_TYPE)) == 1:
        size, parts = "footnotesize", whole
    endings = [(_NOTES % _prose(notes) if notes else "") + rf"\caption{{{_prose(caption)}}}\label{{{label}}}"]
    for number in range(2, len(parts) + 1):
        words = _prose(f"(part {number} of {len(parts)}). {reminder}")
        endings.append(rf"\caption{{Continues Table~\ref{{{label}}} {words}}}")
    return "\n".join(_float(*part, names, size, ending) for part, ending in zip(parts, endings, strict=True))


def _room(caption: str, notes: str = "") -> float:
    """The lines that are left for rows."""
    taken = ceil(_width(caption) / PAGE_WIDTH) + SMALL_LINE * ceil(SMALL_PRINT * _width(notes) / PAGE_WIDTH)
    return max(PAGE_LINES - taken, PAGE_LINES // 3)


def _blocks(rows: Rows, names: int) -> Iterator[tuple[Rows, list[float]]]:
    """The table in as few runs of columns as will fit, each with its columns' widths."""
    wanted = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    least = [min(width, NAME_WIDTH) for width in wanted[:names]]
    free = PAGE_WIDTH - sum(least) - GAP * (names - 1)
    if sum(width + GAP for width in _figure_widths(rows, names)) > free:  # brackets then go beneath their figures
        rows = [rows[0], *(row[:names] + [cell.replace(" (", "\n(", 1) for cell in row[names:]] for row in rows[1:])]
    figures = [min(width, free - GAP) for width in _figure_widths(rows, names)]
    for size in (ceil(len(figures) / count) for count in range(1, len(figures) + 1)):
        runs = [slice(start, start + size) for start in range(0, len(figures), size)]
        if size == 1 or all(sum(width + GAP for width in figures[run]) <= free for run in runs):
            break
    for run in runs if figures else [slice(0)]:
        widths = _widened(least + figures[run], wanted[:names] + wanted[names:][run])
        yield [row[:names] + row[names:][run] for row in rows], widths


def _figure_widths(rows: Rows, names: int) -> list[float]:
    def needed(heading: str, *cells: str) -> float:
        words = [min(_width(word), WIDEST_WORD) for word in heading.split()]
        return max([1, *words, *map(_figure_width, cells)])

    return [needed(*column) for column in list(zip(*rows, strict=True))[names:]]


def _figure_width(cell: str) -> float:
    estimate, brackets = _split(cell)
    parts = _width(estimate), SMALL_PRINT * _width(brackets)
    return max(parts) if "\n" in cell else sum(parts)


def _split(figure: str) -> tuple[str, str]:
    estimate, *brackets = _BRACKET.split(figure, maxsplit=1)
    return estimate, "".join(brackets)


def _widened(widths: list[float], wanted: list[float]) -> list[float]:
    """Shares out what is left of the page among the columns whose text wraps."""
    spare = PAGE_WIDTH - sum(widths) - GAP * (len(widths) - 1)
    lacking = [max(0, min(most, PAGE_WIDTH / 2) - width) for width, most in zip(widths, wanted, strict=True)]
    share = min(1, spare / sum(lacking)) if any(lacking) else 0
    return [width + share * lack for width, lack in zip(widths, lacking, strict=True)]


def _pages(rows: Rows, groups: list[str], widths: list[float], names: int, room: float, later: float) -> Iterator[Rows]:
    """A group's heading becomes a row of one cell, which is repeated if the group goes on overleaf."""

    def lines(row: list[str]) -> float:
        if len(row) < len(widths):
            return _line_count(row[0], sum(widths), is_figure=False) + GROUP_GAP
        figures = range(len(row) if row is rows[0] else names, len(row))
        return max(_line_count(cell, widths[at], is_figure=at in figures) for at, cell in enumerate(row))

    page, above = rows[:1], ""
    for row, group in zip(rows[1:], groups[1:], strict=True):
        added = [row] if group == above else [[group], row]
        if page[1:] and sum(map(lines, page + added)) > room:
            yield page
            page, room, added = rows[:1], later, [[group], row] if group else [row]
        page, above = page + added, group
    yield page


def _line_count(cell: str, width: float, *, is_figure: bool) -> float:
    if is_figure and _figure_width(cell) <= width:
        return 1 + SMALL_LINE * cell.count("\n")
    count, used = 1, 0.0
    for word in cell.split():
        for piece in _pieces(word, width):
            count, used = (count + 1, _width(piece)) if used + _width(piece) > width else (count, used + _width(piece))
        used += _width(" ")
    return max(count, len(cell.splitlines()))


def _float(rows: Rows, widths: list[float], names: int, size: str, ending: str) -> str:
    def line(row: list[str], *, heading: bool) -> str:
        if len(row) < len(widths):
            span = f"{{{len(widths)}}}{{@{{}}p{{{_share(sum(widths))}}}@{{}}}}"
            words = rf"\raggedright\itshape {_wrapping(row[0], sum(widths))}"
            return rf"\addlinespace[{GROUP_GAP}\normalbaselineskip]\multicolumn{span}{{{words}}} \tabularnewline" + "\n"
        cells = []
        for number, (cell, width) in enumerate(zip(row, widths, strict=True)):
            words = _wrapping(cell, width) if heading or number < names else _figure(cell, width)
            cells.append(rf"\raggedright {words}" if number < names else rf"\centering {words}")
        return " & ".join(cells) + " \\tabularnewline\n"

    columns = "".join(f"p{{{_share(width)}}}" for width in widths)
    body = "".join(line(row, heading=False) for row in rows[1:])
    return _TABLE % (size, _share(GAP / 2), columns, line(rows[0], heading=True), body, ending)


def _prose(text: str) -> str:
    return _wrapping(_cleaned(text), 20)


def _figure(cell: str, width: float) -> str:
    estimate, brackets = _split(cell)
    if not brackets:
        return _wrapping(cell, width)
    between = rf"\\[{SMALL_LINE - 1}\baselineskip]" if "\n" in cell else " "
    return rf"{_wrapping(estimate, width)}{between}{{\scriptsize {_wrapping(brackets, width)}}}"


def _wrapping(text: str, width: float) -> str:
    words = (
        r"\allowbreak{}".join(piece.translate(_ESCAPES) for piece in _pieces(word, width)) for word in text.split()
    )
    return " ".join(words)


def _pieces(word: str, width: float) -> list[str]:
    """A word that is wider than its column may break after its punctuation and, failing that, anywhere."""
    if _width(word) <= width:
        return [word]
    return [piece for part in _NAME_PART.findall(word) for piece in ([part] if _width(part) <= width else part)]


def _width(text: str) -> float:
    """No less than it takes in Computer Modern, which is wider than Times."""
    return sum(
        _CHARACTER_WIDTHS.get(character) or (1.03 if character in "MW" else 0.56 if _is_narrow(character) else 0.84)
        for character in text
    )


def _is_narrow(character: str) -> bool:
    return character.islower() and character not in "mw"


def _share(width: float) -> str:
    return rf"{int(1000 * width / PAGE_WIDTH) / 1000}\linewidth"


def _cleaned(text: str, longest: int | None = None) -> str:
    """Names come from users' files, and may hold control characters, which stop LaTeX."""
    text = "".join(filter(str.isprintable, " ".join(text.split())))
    return f"{text[: longest - 3]}..." if longest and len(text) > longest else text
