"""Answers and items as tidy rows, streamed a page at a time. No row holds a panel id or a private link."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import repeat
from operator import itemgetter
from typing import Any

from django.db.models import Q, QuerySet

from annotation.analysis.answers import AnswerTable, shared_share
from annotation.analysis.schema import AttackCounts
from annotation.analysis.weights import weighted
from annotation.models import ORIGINAL, Answer, Item, Kind, Question, State, Study, Volunteer
from annotation.questions.base import Reply
from annotation.questions.choice import OptionList
from annotation.questions.marking import Marking
from annotation.questions.measures import QuestionRole
from annotation.questions.ready_made import READY_MADE, STANDARD
from annotation.reports.items import ItemTally, item_tallies
from annotation.reports.rows import ITEM_FIGURES, AnswerRow, ItemRow, ResponseRow, ValidatedRow, WeightRow
from annotation.reports.scores import score_columns
from annotation.reports.studies import answers_by_id, attack_counts
from attacks.engine.text.edits import Edit, apply_edits
from attacks.errors import InputError
from attacks.services.exports import PAGE_ROWS, RowStream, paged
from attacks.services.victims import Variants

_KINDS = {kind.value: kind.label for kind in Kind}
_STRATA = {True: "shared", False: "other"}
# What a column is made from, where that is not the field of the same name.
_ANSWER_FIELDS = {
    "rater": "volunteer__number",
    "method": "method__name",
    "task": "question",
    "stratum": "shared",
    "excluded": "volunteer__excluded",
    "label": "item__label",
    "original": "item__original",
    "text": "item__edit_rows",
}
_COMPUTED = ("simulated", "scale_low", "scale_high", "shares", "shared_share", "options", "provisional")
_SCORED = Q(item__isnull=False, value__isnull=False)


def scored(answers: QuerySet[Answer]) -> QuerySet[Answer]:
    """The answers that give a text a number. The others are the `response_rows`."""
    return answers.filter(_SCORED)


def filter_answers(
    answers: QuerySet[Answer],
    *,
    method: str | None = None,
    task: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> QuerySet[Answer]:
    """`since` is inclusive and `until` is not, so that adjoining periods share no answer."""
    if method == ORIGINAL:
        answers = answers.filter(method=None, kind=Kind.DATA)
    elif method:
        answers = answers.filter(method__name=method)
    if task:
        answers = answers.filter(_answering(task))
    if since:
        answers = answers.filter(answered_at__gte=_storable(since))
    if until:
        answers = answers.filter(answered_at__lt=_storable(until))
    return answers


def _storable(moment: datetime) -> datetime:
    """The database wants UTC, in which the calendar's first and last hours may have no date."""
    return min(max(moment, datetime.min.replace(tzinfo=UTC)), datetime.max.replace(tzinfo=UTC))


def _answering(key: str) -> Q:
    if key in READY_MADE:
        return Q(question=READY_MADE[key].code)
    rows = Question.objects.filter(key=key if key.isidentifier() else "")
    codes = set(rows.values_list("code", flat=True))
    if not codes:
        raise InputError(f"There is no task “{key[:40]}”. Choose from {', '.join(READY_MADE)} or your own.", "task")
    return Q(*(Q(question=code, study__in=rows.filter(code=code).values("study")) for code in codes), _connector=Q.OR)


def answer_rows(answers: QuerySet[Answer], *, texts: bool = False, after: int | None = None) -> RowStream:
    """Answers come in order of id. Checks and practice are marked by `kind`, and have no source or method."""
    columns = [name for name in AnswerRow.__annotations__ if texts or name in AnswerRow.__required_keys__]
    stored = [column for column in columns if column not in _COMPUTED]
    in_order = itemgetter(*columns)

    def rows() -> Iterator[Sequence[object]]:
        studies = Study.with_deleted.only("token", "launched_at", "simulation", "state").in_bulk()
        fields = (_ANSWER_FIELDS.get(column, column) for column in stored)
        of_method = ("method__shared", "method__successful")
        for *values, shared, successful in paged(scored(answers), "pk", *fields, *of_method, after=after):
            row = dict(zip(stored, values, strict=True))
            if row["study"] not in studies:  # launched during a long download
                studies[row["study"]] = Study.with_deleted.get(pk=row["study"])
            study = studies[row["study"]]
            question = study.questionnaire.questions[row["task"]]
            row.update(rater=Volunteer.pseudonym_of(row["rater"]), task=question.key, simulated=study.simulated)
            row.update(
                scale_low=None, scale_high=None, shares=None, options=None, provisional=study.state != State.CLOSED
            )
            row["shared_share"] = None if shared is None else shared_share(shared, successful)
            if row["kind"] == Kind.DATA:
                row.update(method=row["method"] or ORIGINAL, stratum=_STRATA[row["stratum"]])
                if question.is_its_value:
                    row.update(scale_low=question.measures[0].low, scale_high=question.measures[0].high)
                else:
                    row["shares"] = question.figures(Reply(row["choice"], row["value"], row["response"]))
                    if isinstance(question, OptionList):
                        row["options"] = dict(zip(row["shares"], question.groups, strict=False))
            else:
                row.update(source=None, method=None, stratum=None)
            row["kind"] = _KINDS[row["kind"]]
            if texts:
                row["text"] = apply_edits(row["original"], row["text"])
            yield in_order(row)

    return RowStream(columns, rows())


def weight_rows(study: Study, answers: QuerySet[Answer] | None = None) -> RowStream:
    methods = list(study.methods.all())
    table = answers_by_id(study, methods, answers)
    raters = {volunteer.pk: volunteer.pseudonym for volunteer in study.volunteers.only("study", "number")}
    return weight_rows_of(table, attack_counts(methods), raters, simulated=study.simulated)


def weight_rows_of(
    table: AnswerTable, attacks: Mapping[str, AttackCounts], raters: Mapping[int, str], *, simulated: bool
) -> RowStream:
    """The answers that count, each with its weight in every figure."""
    rivals = list(attacks) if len(attacks) > 1 else []

    def rows() -> Iterator[Sequence[object]]:
        for measure, method, own, weights, validity, against in weighted(table, attacks):
            numbers = (own.raters, own.sources, own.shared, own.values, weights, validity, *map(against.get, rivals))
            columns = (repeat(None) if column is None else column.tolist() for column in numbers)
            for rater, source, shared, value, *each in zip(*columns, strict=False):
                yield measure.key, method, raters[rater], source, _STRATA[shared], value, simulated, *each

    return RowStream([*WeightRow.__annotations__, *(f"weight_against_{name}" for name in rivals)], rows())


def response_rows(study: Study, answers: QuerySet[Answer] | None = None) -> RowStream:
    """Survey answers and free text. They may say who someone is, so they are kept apart from the scored answers."""
    questions = study.questionnaire.questions
    chosen = (study.answers.all() if answers is None else answers).exclude(_SCORED)
    fields = ("volunteer__number", "question", "item", "source", "method__name", "volunteer__excluded", "answered_at")

    def rows() -> Iterator[Sequence[object]]:
        for pk, rater, code, item, source, method, excluded, at, *stored in paged(
            chosen, "pk", "pk", *fields, *Reply._fields
        ):
            question, reply = questions[code], Reply(*stored)
            yield (
                *(pk, study.pk, Volunteer.pseudonym_of(rater), question.key, question.in_words(reply), reply.value),
                *(item, source, item and (method or ORIGINAL), excluded, study.simulated, at),
            )

    return RowStream(list(ResponseRow.__annotations__), rows())


def item_rows(study: Study, items: QuerySet[Item] | None = None) -> RowStream:
    """Each variant and original as volunteers saw it, with the number and mean of its answers for each measure."""
    asked = study.questionnaire
    others = [measure.key for measure in asked.measures if measure.key not in STANDARD]
    marking = [question.key for question in asked.measured if isinstance(question, Marking)]
    fields = ["source", "method__name", "shared", "original", "edit_rows", "label", *ITEM_FIGURES]
    scores, own = score_columns(study), 1 + len(ITEM_FIGURES)
    rows = (
        (
            *(
                pk,
                source,
                method or ORIGINAL,
                _STRATA[shared],
                *rest[:own],
                *_figures(tally, STANDARD),
                study.simulated,
            ),
            *(original, apply_edits(original, edits), [Edit(*edit)._asdict() for edit in edits]),
            *(*_figures(tally, others), *map(tally.giveaways, marking), *rest[own:]),
        )
        for tally, (pk, source, method, shared, original, edits, *rest) in _tallied(
            study, items, [*fields, *scores.values()]
        )
    )
    added = [*(f"{key}_{part}" for key in others for part in ("answers", "mean")), *(f"{k}_words" for k in marking)]
    return RowStream([*ItemRow.__annotations__, *added, *scores], rows)


def validated_rows(study: Study) -> RowStream:
    asked = study.questionnaire
    keys = [q.key if (q := asked.with_role(role)) else "" for role in (QuestionRole.MEANING, QuestionRole.LABEL)]
    fields = ["original", "edit_rows", "method__name", "method__victim", "label", "source"]
    scores, variants = score_columns(study), study.items.exclude(method=None)
    rows = (
        (
            original,
            apply_edits(original, edits),
            method,
            victim,
            label,
            source,
            *_figures(tally, keys),
            study.simulated,
            *rest,
        )
        for tally, (_, original, edits, method, victim, label, source, *rest) in _tallied(
            study, variants, [*fields, *scores.values()]
        )
        if tally.is_valid(asked)
    )
    return RowStream([*ValidatedRow.__annotations__, *scores], rows)


def validated_variants(study: Study) -> Variants:
    """For hardening a victim."""
    rows = _tallied(study, study.items.exclude(method=None), ["digest", "original", "edit_rows"])
    pairs = [(source, apply_edits(*text)) for tally, (_, source, *text) in rows if tally.is_valid(study.questionnaire)]
    if not pairs:
        raise InputError(f"The study “{study}” has no validated examples yet.", "harden_from_study")
    title = f"the validated examples of “{study}”" + (", by simulated answers" if study.simulated else "")
    return Variants(title, pairs, {method.recipe.get("lexicon", "") for method in study.methods.all()})


def _figures(tally: ItemTally, keys: Sequence[str]) -> list[float | None]:
    return [figure for key in keys for figure in tally.count_and_mean(key)]


def _tallied(study: Study, items: QuerySet[Item] | None, fields: list[Any]) -> Iterator[tuple[ItemTally, Any]]:
    """Each item's tally, beside its id and those fields. The ids come first, so that every query is short."""
    chosen = (study.items.all() if items is None else items).filter(kind=Kind.DATA)
    ids = array("q", chosen.order_by("pk").values_list("pk", flat=True).iterator())
    for start in range(0, len(ids), PAGE_ROWS):
        batch = ids[start : start + PAGE_ROWS]
        tallies = item_tallies(study, batch)
        for row in Item.objects.filter(pk__in=batch).order_by("pk").values_list("pk", *fields):
            yield tallies[row[0]], row
