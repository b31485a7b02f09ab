from annotation.questions.base import Measure, Ranking, Shown, Task, TaskRole
from annotation.questions.base import gettext_noop as _


class Label(Task):
    name = "label"
    code = 4
    role = TaskRole.LABEL

    title = _("Sort the texts")
    question = _("Which of these describes the text best?")
    instructions = _("You will read texts one at a time. For each, pick the description that fits it best.")
    seconds_to_decide = 2.0
    seconds_per_word = 0.15

    short_title = "Label"
    summary = "One text, variant or original: which class does it belong to?"
    measure = Measure(
        title="Label",
        name="Label kept",
        question="Do people still give the text its true label?",
        explanation="Volunteers read one text and chose its class. If they too change their answer, the attack "
        "changed the meaning and the model was not fooled. The originals show how often people are right anyway.",
        asked="choose the class of single texts",
        higher="kept its label more often",
        tally="chose the true label",
    )
    rankings = (Ranking(6, "relabelled", "Label lost", "Least often given their true label.", highest_first=False),)
    simulated_range = (0.75, 0.9)
    simulated_originals = 0.93

    def score(self, choice: int, shown: Shown) -> int:
        return int(choice == shown.true_class)

    def originals_per_row(self, methods: int) -> int:
        return 1
