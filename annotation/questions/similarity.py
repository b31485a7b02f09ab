from django.utils.translation import gettext_lazy as _

from annotation.questions.base import Practice, Shown, Task

DEFAULT_SCALE = [_("Very different"), _("Different"), _("Partly the same"), _("Nearly the same"), _("The same")]
SIMILAR = [4, 5]


class Similarity(Task):
    name = "similarity"
    code = 1
    title = _("Compare two texts")
    short_title = "Similarity"
    summary = "The original and a variant, rated from 1 to 5 for sameness of meaning."
    question = _("How close in meaning are these two texts?")
    instructions = _(
        "You will see two versions of a text. Read both, and rate how close they are in meaning, from 1 to 5.\n\n"
        "Judge what the texts say, not how many words differ. One word can change everything, or nothing."
    )
    practice = (
        Practice(
            _("The shop is small, but the staff are helpful and the prices are fair."),
            _("The store is little, but the staff are helpful and the prices are fair."),
            SIMILAR,
            _("Two words differ, but both texts say the same thing. That is a 4 or a 5."),
        ),
        Practice(
            _("We arrived late and found that the room was spotless."),
            _("We arrived late and found that the room was filthy."),
            [1, 2],
            _("Only one word differs, but it turns the meaning round. That is a 1 or a 2."),
        ),
    )
    scale = (1, 5)
    shows_both = True
    seconds_to_decide = 5.0
    seconds_per_word = 0.17

    def options(self, scale: list[str], classes: list[str]) -> list[str]:
        return scale

    def score(self, choice: int, shown: Shown) -> int:
        return choice
