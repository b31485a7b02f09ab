from annotation.questions.base import Measure, Practice, Ranking, Shown, Task, TaskRole
from annotation.questions.base import gettext_noop as _

MODIFIED = 2


class Lineup(Task):
    name = "lineup"
    code = 2
    role = TaskRole.DETECTION

    title = _("Spot the modified texts")
    question = _("Has a computer modified this text?")
    instructions = _(
        "You will read texts one at a time. Some are just as a person wrote them. In others, a computer has "
        "changed a few words.\n\nSay whether you think each one was modified. People make mistakes too, so go by "
        "your best guess."
    )
    choices = (_("No, it is untouched"), _("Yes, it is modified"))
    practice = (
        Practice(
            _("I missed the last train, so I had to catch a taxi home."),
            _("I missed the last train, so I had to arrest a taxi home."),
            [MODIFIED],
            _("This text was modified: “catch a taxi” became “arrest a taxi”. Real changes may be harder to see."),
        ),
    )

    short_title = "Line-up"
    summary = "One text at a time, about half of them originals: has it been modified?"
    measure = Measure(
        title="Line-up",
        name="Detection ratio",
        question="Do people notice that a text was changed?",
        explanation="Volunteers read single texts, some changed and some not, and said which seemed modified. "
        "People also suspect untouched texts: those are false alarms. The nearer an attack comes to the "
        "false-alarm rate (the dashed line), the better it hides.",
        asked="judge whether single texts, about half of them originals, had been modified",
        higher="was detected more often",
        tally="said modified",
        originals="False alarms",
    )
    rankings = (
        Ranking(
            2,
            "detected",
            "Most detected",
            "Most often called modified in a line-up.",
            highest_first=True,
            ties=(TaskRole.DETECTION, True),
        ),
        Ranking(
            4,
            "unnoticed",
            "Least detected",
            "Least often called modified in a line-up.",
            highest_first=False,
            ties=(TaskRole.MEANING, True),
        ),
    )
    simulated_range = (0.7, 0.4)
    simulated_originals = 0.25

    def score(self, choice: int, shown: Shown) -> int:
        return int(choice == MODIFIED)

    def originals_per_row(self, methods: int) -> int:
        return methods
