"""Runs, studies and volunteers for tests, made without the engine."""

from itertools import count
from random import Random

from annotation.models import Kind, Page
from annotation.models.studies import new_token
from annotation.services.answering import asked_on, checked_question, take_step
from annotation.services.joining import Arrival, NoRoom, join
from annotation.services.launching import launch
from annotation.services.studies import create_study
from attacks.engine.text.edits import find_edits
from attacks.engine.text.words import digest
from attacks.models import Dataset, Example, Outcome, Run, Status, Text

METHODS = ("greedy", "global", "cv")
WORDS = ["the", "film", "story", "was", "slow", "and", "quite", "moving", "but", "her", "music", "felt", "thin"]
_numbers = count(1)


def review(number, words=24):
    random = Random(number)
    first, second = (" ".join(random.choices(WORDS, k=words // 2 - 2)) for _ in range(2))
    return f"Review n{number} {first}. Still {second} overall."


def variant_of(text, method_number):
    return text.replace("Still", ["Yet", "However", "Nonetheless", "Anyway", "Regardless"][method_number % 5], 1)


def make_dataset(bodies, labels=("negative", "positive")):
    used = [labels[number % len(labels)] for number in range(len(bodies))]
    counts = {label: used.count(label) for label in set(used) if label}
    dataset = Dataset.objects.create(name=f"reviews {next(_numbers)}", size=len(bodies), labels=counts, ready=True)
    Text.objects.bulk_create(
        Text(dataset=dataset, body=body, label=label, digest=digest(body))
        for body, label in zip(bodies, used, strict=True)
    )
    return dataset


def make_run(dataset, method, variants, **fields):
    """`variants` holds each text's adversarial version, or None where the attack failed."""
    fields = {"name": f"{method} on {dataset}", "victim": "imdb-cnn", "status": Status.DONE} | fields
    run = Run.objects.create(dataset=dataset, method=method, size=len(variants), **fields)
    examples = []
    for position, (text, variant) in enumerate(zip(dataset.texts.order_by("pk"), variants, strict=True)):
        outcome = Outcome.SUCCESSFUL if variant else Outcome.FAILED
        example = Example(run=run, position=position, text=text, outcome=outcome, original=text.body)
        example.adversarial = variant or text.body
        example.record_edits(find_edits(text.body, example.adversarial))
        examples.append(example)
    Example.objects.bulk_create(examples)
    return run


def make_runs(sources=90, methods=METHODS, success=0.9, words=24, **fields):
    bodies = [review(number, words) for number in range(sources)]
    dataset, random = make_dataset(bodies), Random(0)
    return [
        make_run(dataset, name, [variant_of(b, i) if random.random() < success else None for b in bodies], **fields)
        for i, name in enumerate(methods)
    ]


def make_draft(runs=None, template="short", **settings):
    return create_study(runs=runs or make_runs(), template=template, **{"name": "A study", "seed": 1} | settings)


def open_study(runs=None, template="short", **settings):
    study = make_draft(runs, template, **settings)
    launch(study, wait=True)
    return study


def arrive(study, **options):
    return join(Arrival(study, new_token(), options.pop("panel_id", "")), **options)


def current_step(volunteer):
    return volunteer.steps.select_related("item").filter(position=volunteer.position).first()


def good_choice(step):
    if step.page != Page.QUESTION:
        return None
    return 1 + step.pk % 2 if not step.item or step.item.kind == Kind.DATA else step.item.accepted[0]


def given_for(study, step, choice):
    """That choice for the question that counts most on the page, and the first option or word for any other."""
    task = study.questionnaire.pages[step.task]
    main = checked_question(task, step.item) if step.item else task.questions[0]
    return [[str(choice if question == main else 1)] for question in asked_on(study, step)]


def answer(volunteer, steps=1000, choose=good_choice, **options):
    """Take that many steps, or all that are left."""
    for _ in range(steps):
        if step := current_step(volunteer):
            assert take_step(volunteer, step, given=given_for(volunteer.study, step, choose(step)), **options)
        else:
            break
    return volunteer


def fill(study, **options):
    """Send careful volunteers until there is no room."""
    while True:
        try:
            answer(arrive(study, **options), **options)
        except NoRoom:
            return study


def open_panel(runs=None, **settings):
    """A small expert panel, in which three annotators judge everything."""
    small = {"per_volunteer": {"lineup": 6, "similarity": 1}, "texts_per_method": 2, "overlap_percent": 100}
    return open_study(
        runs or make_runs(30), "experts", annotators=list("ABC"), **small | {"practice": False} | settings
    )


def annotators_of(study, **options):
    return [join(Arrival(study, new_token(), invitation=each.token), **options) for each in study.invitations.all()]
