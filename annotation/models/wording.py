"""What a study says to volunteers until its researcher rewrites it."""

from itertools import product

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, override

from annotation.questions.ready_made import READY_MADE

ANSWER_PLACEHOLDER = "{answer}"
# Names that data sets often give their classes and fields. Pages translate them like any ready-made wording.
USUAL_NAMES = (
    *(gettext_noop("negative"), gettext_noop("positive"), gettext_noop("neutral")),
    *(gettext_noop("Premise"), gettext_noop("Hypothesis"), gettext_noop("Sentence 1"), gettext_noop("Sentence 2")),
)
# Defaults as 0.1.0 stored them. They have no translations, and some are untrue of a paraphrase or a shared page.
_FORMER_OPENING_OF_CONSENT = (
    "We are studying how people read texts that a computer may have changed. You will read some texts and "
    "answer one question about each. Some of them may be blunt or unpleasant."
)
_FORMER_INSTRUCTIONS = {
    "lineup": "You will read texts one at a time. Some are just as a person wrote them. In others, a computer has "
    "changed a few words.\n\nSay whether you think each one was modified. People make mistakes too, so go by "
    "your best guess.",
    "pair": "You will see two versions of a text. A person wrote one. A computer made the other from it, by changing "
    "a few words.\n\nPick the one that you think was modified. If you cannot tell, guess.",
    "similarity": "You will see two versions of a text. Read both, and rate how close they are in meaning, from 1 to 5."
    "\n\nJudge what the texts say, not how many words differ. One word can change everything, or nothing.",
}
# Later defaults, which are untrue of texts that a model wrote. Launched studies still need their translations.
_INSTRUCTIONS_ABOUT_PEOPLES_TEXTS = {
    "lineup": gettext_noop(
        "You will read texts one at a time. Some are just as a person wrote them. In others, a computer has "
        "changed something.\n\nSay whether you think each one was modified. People make mistakes too, so go by "
        "your best guess."
    ),
    "pair": gettext_noop(
        "You will see two versions of a text. A person wrote one. A computer made the other from it."
        "\n\nPick the one that you think was modified. If you cannot tell, guess."
    ),
}


class StudyLanguage(models.TextChoices):
    ENGLISH = "en", "English"
    GERMAN = "de", "German (model-translated)"
    FRENCH = "fr", "French (model-translated)"
    SPANISH = "es", "Spanish (model-translated)"


def default_title() -> str:
    return _("How do these texts read to you?")


def default_consent() -> str:
    return _(
        "We are studying how people read texts that a computer may have changed. You will read some texts and "
        "answer questions about each. Some of them may be blunt or unpleasant.\n\n"
        "We record your answers and how long they take, under a made-up code. We do not ask for your name or store "
        "your IP address. The answers may be published, without anything that identifies you.\n\n"
        "Taking part is your choice. You can stop at any time, or withdraw and have your answers erased."
    )


def default_instructions() -> str:
    return _("Work on your own and at your own pace. Each answer is saved as you go, and cannot be changed afterwards.")


def instructions_for_experts() -> str:
    return _(
        "Work on your own and at your own pace. Each answer is saved as you go. You can correct it until you hand in, "
        "or until a page says otherwise."
    )


def _record_of_experts() -> str:
    return _(
        "We record your answers and how long they take, and the researchers see them under your name. We do not store "
        "your IP address. The answers may be published, without anything that identifies you."
    )


def default_class_names() -> dict[str, str]:
    return {"neg": _("Negative"), "pos": _("Positive")}


def default_check_sentence() -> str:
    return _("This is a reading check, so please answer “{answer}” here.")


def suited(text: str, language: str, *, experts: bool) -> str:
    """Suits whatever is default wording to the language and the raters, and keeps what the researcher added to it."""
    wanted = _default_paragraphs(language, experts)
    for other in product(StudyLanguage.values, (False, True)):
        for theirs, ours in zip(_default_paragraphs(*other), wanted, strict=True):
            text = text.replace(theirs, ours)
    return text


def renewed(text: str) -> str:
    """Puts today's default wording in the place of an earlier version's, and keeps what the researcher added to it."""
    with override(StudyLanguage.ENGLISH):
        successors = {_FORMER_OPENING_OF_CONSENT: default_consent().split("\n\n")[0]}
    for instructions in _FORMER_INSTRUCTIONS, _INSTRUCTIONS_ABOUT_PEOPLES_TEXTS:
        successors |= {former: READY_MADE[key].instructions for key, former in instructions.items()}
    for former, todays in successors.items():
        text = text.replace(former, todays)
    return text


def _default_paragraphs(language: str, experts: bool) -> list[str]:
    """An expert panel's annotators are known by name, and may correct their answers."""
    with override(language):
        purpose, record, choice = default_consent().split("\n\n")
        own = [instructions_for_experts(), _record_of_experts()] if experts else [default_instructions(), record]
        return [default_title(), purpose, choice, *own]


# The first migration names these, for fields that a later one removes.
default_questions = default_task_instructions = dict
default_scale = list
