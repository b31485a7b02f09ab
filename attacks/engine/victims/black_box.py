"""A victim whose every answer may cost money, and may differ from the last."""

import hashlib
import logging
from abc import abstractmethod
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from attacks.engine.victims.base import Victim, softmax, winners
from attacks.errors import Unusable

logger = logging.getLogger(__name__)

TRIAL_TEXTS = ["This is a text.", "Here is another one.", "Good, bad or neither?"]
REPEATS = 4  # of a text, to see whether its answer holds
_REMEMBERED = 100_000
_JITTER = 0.01  # of a probability; batching alone moves it less
_FEWEST_FALSE_ALARMS = 8
_AT_RANDOM = "The victim answers at random: {}. Its flips would mean nothing. If it samples, set its temperature to 0."


class BlackBox(Victim):
    """Asks once for each text. Only `try_out` and `confirm` ask again, which is how chance is told from a flip."""

    def __init__(self) -> None:
        self.wavers = False  # it has answered one text in two ways
        self._known: OrderedDict[bytes, np.ndarray] = OrderedDict()
        self._confirmed = self._false_alarms = 0

    @abstractmethod
    def ask(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, classes] logits, afresh. An answer that names no class is a row of NaN."""

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        keys = [_key(text) for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}:
            self._known.update(zip(new, self.ask(list(new.values())), strict=True))
        logits = np.array([self._known[key] for key in keys]).reshape(len(keys), len(self.labels))
        while len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)
        return logits

    def try_out(self) -> None:
        """Refuses a victim that changes its mind about most of a few plain texts."""
        rounds = np.array([self.ask(TRIAL_TEXTS) for _ in range(REPEATS)])  # [repeats, texts, classes]
        unsteady = sum(not self._holds(answers) for answers in rounds.swapaxes(0, 1))
        if unsteady > len(TRIAL_TEXTS) / 2:
            raise Unusable(_AT_RANDOM.format(f"asked again, it changed its class for {unsteady} of 3 texts"))

    def confirm(self, original: str, variant: str) -> np.ndarray:
        """A victim that wavers must also keep to its class for both texts, several times over."""
        (logits,) = self.logits([variant])
        holds = self._repeats(variant, 1)
        if holds and self.wavers:
            holds = self._repeats(variant, REPEATS) and self._repeats(original, REPEATS)
        if holds:
            self._confirmed += 1
            return logits
        self._false_alarms += 1
        if self._false_alarms >= max(_FEWEST_FALSE_ALARMS, 2 * self._confirmed):
            flips = self._false_alarms + self._confirmed
            raise Unusable(_AT_RANDOM.format(f"asked again, it took back {self._false_alarms} of {flips} flips"))
        self._known[_key(variant)] = np.full_like(logits, np.nan)  # or the search would come back to it
        return self._known[_key(variant)]

    def _repeats(self, text: str, times: int) -> bool:
        return self._holds(np.vstack([self.logits([text]), self.ask([text] * times)]))

    def _holds(self, answers: np.ndarray) -> bool:
        """Whether [repeats, classes] answers to one text all name one class. Any difference marks the victim."""
        holds = len(set(winners(answers))) == 1
        if not self.wavers and (not holds or np.ptp(softmax(answers), axis=0).max() > _JITTER):
            self.wavers = True
            logger.warning("The victim gave two answers for one text. Each flip must now hold %d more times.", REPEATS)
        return holds


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
