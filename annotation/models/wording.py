"""What a study says to volunteers until its researcher rewrites it."""

from django.utils.translation import gettext as _

from annotation.questions import TASKS
from annotation.questions.similarity import DEFAULT_SCALE


def default_title() -> str:
    return _("How do these texts read to you?")


def default_consent() -> str:
    return _(
        "We are studying how people read texts that a computer may have changed. You will read some texts and "
        "answer one question about each. Some of them may be blunt or unpleasant.\n\n"
        "We record your answers and how long they take, under a made-up code. We do not ask for your name or store "
        "your IP address. The answers may be published, without anything that identifies you.\n\n"
        "Taking part is your choice. You can stop at any time, or withdraw and have your answers erased."
    )


def default_instructions() -> str:
    return _("Work on your own and at your own pace. Each answer is saved as you go, and cannot be changed afterwards.")


def default_questions() -> dict[str, str]:
    return {name: _(task.question) for name, task in TASKS.items()}


def default_task_instructions() -> dict[str, str]:
    return {name: _(task.instructions) for name, task in TASKS.items()}


def default_scale() -> list[str]:
    return [_(point) for point in DEFAULT_SCALE]


def default_class_names() -> dict[str, str]:
    return {"neg": _("Negative"), "pos": _("Positive")}
