"""What a study says to volunteers until its researcher rewrites it."""

from django.utils.translation import gettext as _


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


def default_class_names() -> dict[str, str]:
    return {"neg": _("Negative"), "pos": _("Positive")}


# The first migration names these, for fields that a later one removes.
default_questions = default_task_instructions = dict
default_scale = list
