"""What `advstudy.attack` returns."""

from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from attacks.engine.attack import Result
from attacks.engine.classes import ClassMap
from attacks.engine.metrics.placement import EDIT_FIGURES, edit_metrics
from attacks.engine.metrics.summary import RunSummary, describe_run, summarise_rows
from attacks.engine.recipes import Recipe
from attacks.engine.text.moves import real_changes
from attacks.formats.run_settings import SETTINGS, RunSettings
from attacks.formats.writers import find_format

_SHOWN = 20
# Inline, since notebooks drop style sheets, and translucent, since their themes may be dark.
_OLD, _NEW = 'style="background:#e5484d40"', 'style="background:#30a46c40"'


class AttackedText(NamedTuple):
    position: int  # in the texts that were given
    label: str
    result: Result


@dataclass(repr=False)
class AttackResults:
    """A sequence of `Result`s, in the order of the texts."""

    method: str
    victim: str
    recipe: Recipe  # as it ran, with nothing left to defaults
    class_map: ClassMap
    training_texts_left_out: int
    lexicon_version: str
    victim_fingerprint: str
    texts: list[AttackedText] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        return [text.result for text in self.texts[index]] if isinstance(index, slice) else self.texts[index].result

    @property
    def rows(self) -> list[dict[str, Any]]:
        """For `pandas.DataFrame`, with the columns of a run's export."""
        settings = RunSettings(asdict(self.recipe), self.lexicon_version, self.victim_fingerprint).cell()
        return [self._row(*text) | {SETTINGS: settings} for text in self.texts]

    @property
    def summary(self) -> RunSummary:
        rows = [self._row(*text) | {"obstacle": text.result.obstacle} for text in self.texts]
        return summarise_rows(rows, vars(self.recipe))

    def save(self, path: str | Path) -> None:
        """Writes a .csv, .jsonl or .json file that `advstudy import_examples` reads."""
        path, rows = Path(path).expanduser(), self.rows
        write = find_format(path.suffix.lower().lstrip(".")).write
        path.write_bytes(b"".join(write(list(rows[0]) if rows else [], [list(row.values()) for row in rows])))

    def html(self, most: int | None = None) -> str:
        """The summary, and the successes with their edits marked."""
        successes = [text for text in self.texts if text.result.outcome == "successful"]
        blocks = [f"<pre>{escape(repr(self))}</pre>", *map(_highlighted, successes[:most])]
        if most is not None and len(successes) > most:
            blocks.append(f"<p>The first {most} of {len(successes):,} successes. <code>.html()</code> has all.</p>")
        # The classes keep a notebook from reading what lies between two dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'

    def _repr_html_(self) -> str:
        return self.html(_SHOWN)

    def __repr__(self) -> str:
        title = f"{self.method} against {self.victim}"
        return describe_run(title, vars(self.summary), self.training_texts_left_out, self.class_map)

    def _row(self, position: int, label: str, result: Result) -> dict[str, Any]:
        figures = edit_metrics(result.original, result.edits)
        return {
            "position": position,
            **{name: value for name, value in vars(result).items() if name != "obstacle"},
            **{name: getattr(figures, name) for name in EDIT_FIGURES},
            "label": label,
            "method": self.method,
            "victim": self.victim,
            "edits": [edit._asdict() for edit in result.edits],
        }


def _highlighted(text: AttackedText) -> str:
    result = text.result
    marked = "".join(
        f"<del {_OLD}>{escape(old)}</del><ins {_NEW}>{escape(new)}</ins>" if changed else escape(new)
        for old, new, changed in real_changes(result.original, result.edits)
    )
    heading = escape(f"Text {text.position}: {result.class_before} → {result.class_after}")
    return f'<p style="white-space:pre-wrap"><b>{heading}</b><br>{marked}</p>'
