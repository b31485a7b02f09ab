"""What hardening did to a victim: its accuracy and an attack's success, before and after."""

from typing import TypedDict

from attacks.engine.metrics.intervals import paired_change
from attacks.formats.figures import PERCENT, Interval, Share, numbers_of, share_of, show_share
from attacks.formats.text_table import TextTable
from attacks.models import Hardening, Status
from attacks.services.exports import RowStream
from attacks.services.paper_tables import PaperTable
from attacks.services.summaries import summarise


class FreshAttack(TypedDict):
    """`success` is a share of the attacked texts that the victim gets right, and null until the run is done."""

    run: int
    status: Status
    success: Share | None


class AttackBeforeAndAfter(TypedDict):
    """Either is null if its run was deleted."""

    title: str
    before: FreshAttack | None
    after: FreshAttack | None


class DefenceReport(TypedDict):
    """Both victims have the same held-out texts. `variants_left_out` were not of training texts."""

    plain: str
    hardened: str
    hardened_on: str
    seed: int
    variants: int
    variants_left_out: int
    accuracy_before: Share
    accuracy_after: Share
    accuracy_change: Interval
    attacks: list[AttackBeforeAndAfter]


def defence_report(hardening: Hardening) -> DefenceReport:
    found = {}
    for run, summary in summarise(hardening.runs.all()).items():
        success = share_of(summary.successful, summary.successful + summary.failed)
        found[run.recipe["lexicon"] == hardening.other_lexicon, run.victim == hardening.plain] = FreshAttack(
            run=run.pk, status=Status(run.status), success=success if run.status == Status.DONE else None
        )
    titles = {False: "the default attack", True: f"the same attack with the {hardening.other_lexicon} lexicon"}
    gained, lost = (right - hardening.right_in_both for right in (hardening.right_after, hardening.right_before))
    low, high = paired_change(gained, lost, hardening.held_out)
    return {
        "plain": hardening.plain,
        "hardened": hardening.victim.name,
        "hardened_on": hardening.hardened_on,
        "seed": hardening.seed,
        "variants": hardening.variants,
        "variants_left_out": hardening.variants_left_out,
        "accuracy_before": share_of(hardening.right_before, hardening.held_out),
        "accuracy_after": share_of(hardening.right_after, hardening.held_out),
        "accuracy_change": Interval(mean=(gained - lost) / hardening.held_out, low=low, high=high),
        "attacks": [
            {"title": title, "before": found.get((is_other, True)), "after": found.get((is_other, False))}
            for is_other, title in titles.items()
        ],
    }


def defence_notes(report: DefenceReport) -> list[str]:
    change = report["accuracy_change"]
    mean, low, high = (PERCENT.show_gap(each) for each in numbers_of(change))
    notes = [
        f"A copy of {report['plain']} was hardened on {report['variants']:,} variants from {report['hardened_on']}, "
        f"with the seed {report['seed']}.",
        f"Accuracy on the same held-out texts changed by {mean} points (95%: {low} to {high}).",
        "Each attack was made afresh on each victim. Its success is a share of the texts that this victim gets right.",
    ]
    if left_out := report["variants_left_out"]:
        notes.insert(1, f"Another {left_out:,} were left out, since they are not of its training texts.")
    return notes


def defence_table(report: DefenceReport) -> PaperTable:
    victims = report["plain"], report["hardened"]
    shares: dict[str, list[Share | None]] = {"Clean accuracy": [report["accuracy_before"], report["accuracy_after"]]}
    for each in report["attacks"]:
        attacks = each["before"], each["after"]
        shares[f"Success of {each['title']}"] = [attack["success"] if attack else None for attack in attacks]
    cells = [[name, *map(show_share, pair)] for name, pair in shares.items()]
    worded = TextTable(["With 95% intervals", *victims], cells)
    rows = (
        (name, victim, victim == report["hardened"], *numbers_of(share), share["count"], share["of"])
        for name, pair in shares.items()
        for victim, share in zip(victims, pair, strict=True)
        if share
    )
    columns = ["measure", "victim", "hardened", "value", "low", "high", "count", "out_of"]
    return PaperTable(worded, defence_notes(report), RowStream(columns, rows))
