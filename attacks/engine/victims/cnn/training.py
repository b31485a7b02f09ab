"""Fits the CNN to labelled texts."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from sys import intern

import numpy as np
import torch

from attacks.engine.language.vectors import read_vectors
from attacks.engine.recipes import SEED
from attacks.engine.text.words import digest, split_words
from attacks.engine.victims.cnn.network import Network, batch_of
from attacks.engine.victims.cnn.victim import Cnn
from attacks.engine.victims.cnn.weights import FIRST_WORD, Vocabulary
from attacks.errors import InputError
from attacks.progress import ReportProgress

BATCH = 64
EPOCHS = 5
HOLDOUT = 0.2
LEARNING_RATE = 2e-3
VOCABULARY = 20_000
DIMENSIONS = 100  # unless starting vectors set them
MAX_CLASSES = 1000


def train_cnn(
    texts: Sequence[str],
    labels: Sequence[str],
    *,
    vectors: Path | str | None = None,
    seed: int = 0,
    epochs: int = EPOCHS,
    progress: ReportProgress = lambda done, total: None,
) -> Cnn:
    """Train on all but the `HOLDOUT` share of the texts, and measure accuracy on that share."""
    classes = sorted(set(labels))
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(f"Training needs 2 to {MAX_CLASSES:,} classes, and these texts have {len(classes):,}.")
    if epochs < 1:
        raise InputError("Train for at least one epoch.", "epochs")
    SEED.check("seed", seed)
    rng = np.random.default_rng(seed)
    digests = np.array([digest(text) for text in texts])
    training, held_out = split(digests, rng)

    words = [list(map(intern, split_words(texts[index]))) for index in training]
    vocabulary = Vocabulary([word for word, _ in Counter(chain.from_iterable(words)).most_common(VOCABULARY)])
    if not vocabulary.words:
        raise InputError("These texts hold no words to learn from.")
    tokens = [vocabulary.encode(text) for text in words]
    targets = torch.tensor([classes.index(labels[index]) for index in training])
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = Network(_starting_embedding(vocabulary, vectors), len(classes))

        def loss(batch: np.ndarray) -> torch.Tensor:
            logits = network(batch_of([tokens[index] for index in batch]))
            return torch.nn.functional.cross_entropy(logits, targets[batch])

        for step, steps in fit(network, tokens, loss, epochs, rng, LEARNING_RATE):
            progress(step, steps)

    cnn = Cnn(network.weights(), vocabulary, classes, np.unique(digests[training]))
    predicted = cnn.predict([texts[index] for index in held_out]).argmax(axis=1)
    cnn.accuracy = float(np.mean(predicted == [classes.index(labels[index]) for index in held_out]))
    return cnn


def training_digests(digests: np.ndarray, seed: int) -> set[int]:
    """Of texts with these digests, those that `train_cnn` will train on."""
    return set(digests[split(digests, np.random.default_rng(seed))[0]].tolist())


def split(digests: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The indices to train on and to hold out. Copies of a text stay together."""
    _, group, sizes = np.unique(digests, return_inverse=True, return_counts=True)
    order = rng.permutation(len(sizes))
    is_held = np.isin(group, order[sizes[order].cumsum() <= len(digests) * HOLDOUT])
    if is_held.all() or not is_held.any():
        raise InputError(f"Holding out {HOLDOUT:.0%} of {len(digests):,} texts leaves none to train or to test on.")
    return np.flatnonzero(~is_held), np.flatnonzero(is_held)


def _starting_embedding(vocabulary: Vocabulary, path: Path | str | None) -> torch.Tensor:
    rows = FIRST_WORD + len(vocabulary.words)
    if path is None:
        embedding = 0.1 * torch.randn(rows, DIMENSIONS)
    else:
        known = read_vectors(Path(path), only=set(vocabulary.words))
        # Words without a vector start at the scale of those with one, so that they are nobody's near neighbour.
        embedding = float(known.matrix.std()) * torch.randn(rows, known.matrix.shape[1])
        embedding[vocabulary.encode(known.words)] = torch.from_numpy(known.matrix)
    embedding[:FIRST_WORD] = 0
    return embedding


def fit(
    network: Network,
    tokens: list[np.ndarray],
    loss: Callable[[np.ndarray], torch.Tensor],
    epochs: int,
    rng: np.random.Generator,
    learning_rate: float,
) -> Iterator[tuple[int, int]]:
    """Lowers the `loss` of batches of the texts' numbers. After each step it yields how many are done, of how many."""
    steps = epochs * math.ceil(len(tokens) / BATCH)
    optimiser = torch.optim.Adam(network.parameters(), learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, steps)
    lengths = np.array([len(text) for text in tokens])
    for step, batch in enumerate(chain.from_iterable(_batches(lengths, rng) for _ in range(epochs)), 1):
        optimiser.zero_grad()
        loss(batch).backward()
        optimiser.step()
        schedule.step()
        yield step, steps


def _batches(lengths: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Texts of roughly one length go together, which saves most of the padding."""
    order = np.argsort((lengths + 1) * rng.uniform(0.9, 1.1, len(lengths)))
    return [order[start : start + BATCH] for start in rng.permutation(range(0, len(order), BATCH))]
