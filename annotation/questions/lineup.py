from django.utils.translation import gettext as translate
from django.utils.translation import gettext_lazy as _

from annotation.questions.base import Practice, Shown, Task

MODIFIED = 2


class Lineup(Task):
    name = "lineup"
    code = 2
    title = _("Spot the modified texts")
    short_title = "Line-up"
    summary = "One text at a time, about half of them originals: has it been modified?"
    question = _("Has a computer modified this text?")
    instructions = _(
        "You will read texts one at a time. Some are just as a person wrote them. In others, a computer has "
        "changed a few words.\n\nSay whether you think each one was modified. People make mistakes too, so go by "
        "your best guess."
    )
    practice = (
        Practice(
            _("I missed the last train, so I had to catch a taxi home."),
            _("I missed the last train, so I had to arrest a taxi home."),
            [MODIFIED],
            _("This text was modified: “catch a taxi” became “arrest a taxi”. Real changes may be harder to see."),
        ),
    )

    def options(self, scale: list[str], classes: list[str]) -> list[str]:
        return [translate("No, it is untouched"), translate("Yes, it is modified")]

    def score(self, choice: int, shown: Shown) -> int:
        return int(choice == MODIFIED)

    def originals_per_row(self, methods: int) -> int:
        return methods
