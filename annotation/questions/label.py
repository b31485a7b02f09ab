from django.utils.translation import gettext_lazy as _

from annotation.questions.base import Shown, Task


class Label(Task):
    name = "label"
    code = 4
    title = _("Sort the texts")
    short_title = "Label"
    summary = "One text, variant or original: which class does it belong to?"
    question = _("Which of these describes the text best?")
    instructions = _("You will read texts one at a time. For each, pick the description that fits it best.")
    seconds_to_decide = 2.0
    seconds_per_word = 0.15

    def options(self, scale: list[str], classes: list[str]) -> list[str]:
        return classes

    def score(self, choice: int, shown: Shown) -> int:
        return int(choice == shown.true_class)

    def originals_per_row(self, methods: int) -> int:
        return 1
