"""The CNN's exact fast path.

A swap changes only the few windows that cover it. Their new value is the old one, less the old word's contribution,
plus the new one's; the maximum over all other windows is that of a prefix and a suffix. An edit that changes the
number of words moves the later ones, so the windows across it are worked out afresh.
"""

import math
from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise, starmap
from typing import NamedTuple, cast

import numpy as np

from attacks.engine.text.spans import Change, Changes, SplitText, has_spans
from attacks.engine.text.words import split_words
from attacks.engine.victims.base import Probe, Victim
from attacks.engine.victims.cnn.weights import SPAN, CnnWeights, Vocabulary, padded
from attacks.engine.victims.goal import Goal

_COVERING = np.arange(SPAN)  # added to a word's position, the windows that cover it
_STRETCH = 128  # windows whose maximum is kept, so that a variant of a long text need not scan them all
_BLOCK = 64  # swaps whose windows fit the processor's cache together


class _Splice(NamedTuple):
    """`tokens` take the place of the words from `start` up to `stop`."""

    start: int
    stop: int
    tokens: tuple[int, ...]


class CnnProbe(Probe):
    batch_size = 4096

    def __init__(
        self, victim: Victim, text: SplitText, weights: CnnWeights, vocabulary: Vocabulary, contributions: np.ndarray
    ) -> None:
        super().__init__(victim, text)
        self._weights = weights
        self._vocabulary = vocabulary
        self._contributions = contributions  # [tokens, SPAN, maps]
        self._original = vocabulary.encode(text.words)
        # The variant last asked about. A search moves in small steps, so the next is a few updates away.
        self._changes: Changes = {}
        self._tokens = self._original.copy()
        self._windows = self._convolve(padded(self._original))  # [windows, maps]
        self._stale = set(range(math.ceil(len(self._windows) / _STRETCH)))
        self._stretch_peaks = np.empty_like(self._windows[::_STRETCH])
        self._splice = cache(partial(_splice, text, vocabulary))

    def variants(self, variants: Sequence[Changes]) -> np.ndarray:
        return self._weights.classify(np.stack([self._peaks(changes) for changes in variants]))

    def swaps(self, base: Changes, positions: np.ndarray, words: Sequence[Change]) -> np.ndarray:
        if has_spans(words) or has_spans(base.values()):
            return self._weights.classify(self._spliced_peaks(base, list(map(self._splice, positions.tolist(), words))))
        windows = self._move_to(base)
        tokens = self._vocabulary.encode(cast(Sequence[str], words))
        places = np.array(sorted(set(positions.tolist())))
        place_of = places.searchsorted(positions)
        peaks = _peaks_elsewhere(windows, places.tolist())[place_of]
        emptied = windows[places[:, None] + _COVERING] - self._contributions[self._tokens[places]]
        for start in range(0, len(positions), _BLOCK):
            block = slice(start, start + _BLOCK)
            covering = emptied[place_of[block]]  # [swaps, SPAN, maps]
            covering += self._contributions[tokens[block]]
            np.maximum(peaks[block], covering.max(axis=1), out=peaks[block])
        return self._weights.classify(peaks)

    def deletions(self, positions: np.ndarray) -> np.ndarray:
        around = np.delete(np.arange(2 * SPAN - 1), SPAN - 1)
        joined = self._convolve(padded(self._original)[positions[:, None] + around])  # the windows across each gap
        elsewhere = _peaks_elsewhere(self._move_to({}), positions.tolist())
        return self._weights.classify(np.maximum(elsewhere, joined.max(axis=1)))

    def gradient(self, goal: Goal, changes: Changes, shift: np.ndarray | None = None) -> tuple[float, np.ndarray]:
        if has_spans(changes.values()):
            raise NotImplementedError("The CNN's gradient is by word, so each change must be one word.")
        weights, windows = self._weights, self._move_to(changes)
        if shift is not None:
            windows = windows + weights.convolve(np.pad(shift, ((SPAN - 1, SPAN), (0, 0)))) - weights.filter_bias
        maps = np.arange(windows.shape[1])
        highest = windows.argmax(axis=0)
        peaks = windows[highest, maps]
        logits = weights.classify(peaks)
        by_window = np.zeros_like(windows)
        by_window[highest, maps] = (weights.output @ goal.slope(logits)) * (peaks > 0)
        words = len(self.text)
        by_word = [by_window[SPAN - 1 - slot :][:words] @ weights.filters[slot].T for slot in range(SPAN)]
        return float(goal.margin(logits)), np.sum(by_word, axis=0)

    def _convolve(self, tokens: np.ndarray) -> np.ndarray:
        """[..., tokens] -> [..., windows, maps]"""
        count = tokens.shape[-1] - SPAN + 1
        slots = (self._contributions[tokens[..., slot : slot + count], -1 - slot] for slot in range(SPAN))
        return sum(slots, self._weights.filter_bias)

    def _spliced(self, changes: Changes) -> tuple[np.ndarray, np.ndarray]:
        """A variant's padded tokens, and how far each word of the original has moved in it."""
        tokens, moves = self._original.tolist(), np.zeros(len(self.text) + 1, dtype=np.intp)
        for start, stop, new in sorted(starmap(self._splice, changes.items()), reverse=True):
            tokens[start:stop] = new
            moves[stop:] += len(new) - (stop - start)
        return padded(np.array(tokens, dtype=np.intp)), moves

    def _spliced_peaks(self, base: Changes, splices: Sequence[_Splice]) -> np.ndarray:
        """[splices, maps]: the peaks of `base` with each one further splice."""
        tokens, moves = self._spliced(base)
        windows = self._convolve(tokens)
        starts, stops, lengths = np.array([(start, stop, len(new)) for start, stop, new in splices]).T
        starts, stops = starts + moves[starts], stops + moves[starts]
        before = np.maximum.accumulate(np.vstack([np.zeros_like(windows[0]), windows]))
        after = np.maximum.accumulate(windows[::-1])[::-1]
        peaks = np.maximum(before[starts], after[stops + SPAN - 1])
        context = np.arange(SPAN - 1)
        for length in set(lengths.tolist()):
            alike = np.flatnonzero(lengths == length)
            for block in np.split(alike, range(_BLOCK, len(alike), _BLOCK)):
                new = np.array([splices[number].tokens for number in block], dtype=np.intp)
                left, right = tokens[starts[block, None] + context], tokens[stops[block, None] + SPAN - 1 + context]
                peaks[block] = np.maximum(peaks[block], self._convolve(np.hstack([left, new, right])).max(axis=1))
        return peaks

    def _peaks(self, changes: Changes) -> np.ndarray:
        if has_spans(changes.values()):
            return self._convolve(self._spliced(changes)[0]).max(axis=0)
        windows = self._move_to(changes)
        while self._stale:
            stretch = self._stale.pop()
            self._stretch_peaks[stretch] = windows[stretch * _STRETCH :][:_STRETCH].max(axis=0)
        return self._stretch_peaks.max(axis=0)

    def _move_to(self, changes: Changes) -> np.ndarray:
        for position in sorted({position for position, _ in changes.items() ^ self._changes.items()}):
            token = self._vocabulary.token(cast(str, changes.get(position, self.text.words[position])))
            covering = self._windows[position : position + SPAN]
            covering -= self._contributions[self._tokens[position]]
            covering += self._contributions[token]
            self._tokens[position] = token
            self._stale.update((position // _STRETCH, (position + SPAN - 1) // _STRETCH))
        self._changes = dict(changes)
        return self._windows


def _splice(text: SplitText, vocabulary: Vocabulary, position: int, change: Change) -> _Splice:
    if isinstance(change, str):
        return _Splice(position, position + 1, (vocabulary.token(change),))
    words = split_words(text.rewritten(change))
    return _Splice(position, text.touched(change).stop, tuple(map(vocabulary.token, words)))


def _peaks_elsewhere(windows: np.ndarray, positions: list[int]) -> np.ndarray:
    """[positions, maps]: the maximum over the windows that do not cover each of the rising positions."""
    mirrored = [len(windows) - SPAN - position for position in reversed(positions)]
    return np.maximum(_prefix_peaks(windows, positions), _prefix_peaks(windows[::-1], mirrored)[::-1])


def _prefix_peaks(windows: np.ndarray, ends: list[int]) -> np.ndarray:
    # Zero is a safe start, because the ReLU that follows lifts every peak to it.
    peaks = np.zeros((len(ends) + 1, windows.shape[1]), windows.dtype)
    for number, (start, end) in enumerate(pairwise([0, *ends])):
        np.maximum(peaks[number], np.maximum.reduce(windows[start:end], initial=0), out=peaks[number + 1])
    return peaks[1:]
