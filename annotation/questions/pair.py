from django.utils.translation import gettext as translate
from django.utils.translation import gettext_lazy as _

from annotation.questions.base import Practice, Shown, Task


class Pair(Task):
    name = "pair"
    code = 3
    title = _("Pick the modified text")
    short_title = "Pair"
    summary = "The original and a variant in random order: which is the modified one?"
    question = _("Which text has a computer modified?")
    instructions = _(
        "You will see two versions of a text. A person wrote one. A computer made the other from it, by changing "
        "a few words.\n\nPick the one that you think was modified. If you cannot tell, guess."
    )
    practice = (
        Practice(
            _("She runs a small bakery on the corner of our street."),
            _("She sprints a small bakery on the corner of our street."),
            [2],
            _("Text B was modified: “runs” became “sprints”, which does not fit a bakery."),
        ),
    )
    shows_both = True
    seconds_per_word = 0.3

    def options(self, scale: list[str], classes: list[str]) -> list[str]:
        return [translate("Text A"), translate("Text B")]

    def score(self, choice: int, shown: Shown) -> int:
        return int((choice == 1) == shown.variant_first)
