from annotation.questions.base import Measure, Practice, Ranking, Shown, Task, TaskRole
from annotation.questions.base import gettext_noop as _


class Pair(Task):
    name = "pair"
    code = 3
    role = TaskRole.DETECTION
    chance = 0.5

    title = _("Pick the modified text")
    question = _("Which text has a computer modified?")
    instructions = _(
        "You will see two versions of a text. A person wrote one. A computer made the other from it, by changing "
        "a few words.\n\nPick the one that you think was modified. If you cannot tell, guess."
    )
    choices = (_("Text A"), _("Text B"))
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

    short_title = "Pair"
    summary = "The original and a variant in random order: which is the modified one?"
    measure = Measure(
        title="Pair detection",
        name="Pair accuracy",
        question="Can people pick the changed text from a pair?",
        explanation="Volunteers saw an original and its changed version, and picked the one that seemed modified. "
        "Guessing scores 50% (the dashed line), so the nearer an attack comes to that, the better it hides.",
        asked="pick the modified text from a pair",
        higher="was picked out more often",
        tally="picked it out",
    )
    rankings = (Ranking(3, "picked", "Most picked out", "Most often picked from a pair.", highest_first=True),)
    simulated_range = (0.85, 0.6)

    def score(self, choice: int, shown: Shown) -> int:
        return int((choice == 1) == shown.variant_first)
