"""Parts of a text as a language model or a tagger should read them: with punctuation, and without markup."""

from attacks.engine.text.spans import Changes, SplitText
from attacks.engine.text.words import readable


def plain_gap(gap: str) -> str:
    """What stands between two words, which stay apart even if that was only a tag."""
    return f" {readable(gap)} " if "<" in gap or ";" in gap[1:] else gap


def passage_parts(text: SplitText, changes: Changes, words: range) -> list[tuple[str, str]]:
    """Each of these words as a variant writes it, with what follows it. A longer edit stands at its first word."""
    parts = {at: (text.written[at], plain_gap(text.gaps[at + 1])) for at in words}
    for at, change in changes.items():
        if isinstance(change, str):
            parts[at] = text.cased(at, change), plain_gap(text.gaps[at + 1])
        else:
            touched = text.touched(change)
            eaten = max(0, change.end - text.spans[touched[-1]][1])  # of the gap after its last word
            parts |= dict.fromkeys(touched, ("", ""))
            parts[at] = text.rewritten(change), plain_gap(text.gaps[touched.stop][eaten:])
    return [parts[at] for at in words]


def around(text: SplitText, start: int, stop: int, margin: int) -> range:
    return range(max(0, start - margin), min(len(text), stop + margin))
