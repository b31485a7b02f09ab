"""Small budgets, labels alone, typos and DeepWordBug on the bundled CNN, beside TextAttack where it has a match.

OMP_NUM_THREADS=1 python -m benchmarks.edits [--count 300] [--only deepwordbug|budgets|kinds] [--peer-results FOLDER]
"""

import argparse

import numpy as np

from attacks.engine.attack import Attack
from attacks.engine.gives import Gives
from attacks.engine.recipes import Recipe
from attacks.engine.victims.base import Probe, Victim, one_hot
from benchmarks.attacks import prepare, run_attack, run_peer, show

BUDGET = 300
BOTH = "synonyms,typos"


class LabelsOnly(Victim):
    """The CNN with its scores hidden. It keeps the fast path, which changes no label."""

    gives = Gives.LABELS

    def __init__(self, cnn):
        self.cnn, self.labels, self.fingerprint = cnn, cnn.labels, cnn.fingerprint

    def logits(self, texts):
        return self.hidden(self.cnn.logits(texts))

    def probe(self, text):
        probe, fast = Probe(self, text), self.cnn.probe(text)
        probe.variants = lambda variants: self.hidden(fast.variants(variants))
        return probe

    def hidden(self, logits):
        return np.array([one_hot(number, len(self.labels)) for number in logits.argmax(axis=1)])


def deepwordbug(options, victim, table, texts):
    peer = run_peer("deepwordbug", table, texts, victim.fingerprint, options)
    show("TextAttack's DeepWordBug", peer)
    show("`deepwordbug`", run_attack(Attack(victim, Recipe("deepwordbug")), texts), peer)


def budgets(options, victim, table, texts):
    def ours(method, against, budget):
        return run_attack(Attack(against, Recipe(method, "loose", str(table), query_budget=budget)), texts)

    thrifty = ours("best-first", victim, BUDGET)
    # TextAttack's other searches score every swap, or a whole population, which takes more than this budget.
    for search in ("deletion", "masking"):
        peer = run_peer(search, table, texts, victim.fingerprint, options, budget=BUDGET)
        show(f"TextAttack, ranked by {search}, {BUDGET} queries", peer)
        show(f"`best-first`, {BUDGET} queries", thrifty, peer)
    for budget in (BUDGET, 1000):
        show(f"`hard-label`, {budget:,} queries", ours("hybrid", LabelsOnly(victim), budget))


def kinds(options, victim, table, texts):
    for edits in (BOTH, "synonyms", "typos", "look-alikes", "insertions", "deletions"):
        show(f"`--edits {edits}`", run_attack(Attack(victim, Recipe(edits=edits)), texts))
    show("`--edits synonyms,typos`, `loose`", run_attack(Attack(victim, Recipe(preset="loose", edits=BOTH)), texts))


def main():
    parts = {part.__name__: part for part in (deepwordbug, budgets, kinds)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options, *setting = prepare(parser, count=300)
    for name in options.only:
        parts[name](options, *setting)


if __name__ == "__main__":
    main()
