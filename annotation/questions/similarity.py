from annotation.questions.base import Measure, Practice, Ranking, Shown, Task, TaskRole
from annotation.questions.base import gettext_noop as _
from annotation.stats.estimates import FIVE_POINTS

DEFAULT_SCALE = [_("Very different"), _("Different"), _("Partly the same"), _("Nearly the same"), _("The same")]


class Similarity(Task):
    name = "similarity"
    code = 1
    role = TaskRole.MEANING
    scale = FIVE_POINTS

    title = _("Compare two texts")
    question = _("How close in meaning are these two texts?")
    instructions = _(
        "You will see two versions of a text. Read both, and rate how close they are in meaning, from 1 to 5.\n\n"
        "Judge what the texts say, not how many words differ. One word can change everything, or nothing."
    )
    practice = (
        Practice(
            _("The shop is small, but the staff are helpful and the prices are fair."),
            _("The store is little, but the staff are helpful and the prices are fair."),
            FIVE_POINTS.agreeing_points,
            _("Two words differ, but both texts say the same thing. That is a 4 or a 5."),
        ),
        Practice(
            _("We arrived late and found that the room was spotless."),
            _("We arrived late and found that the room was filthy."),
            [1, 2],
            _("Only one word differs, but it turns the meaning round. That is a 1 or a 2."),
        ),
    )
    shows_both = True
    seconds_to_decide = 5.0
    seconds_per_word = 0.17

    short_title = "Similarity"
    summary = "The original and a variant, rated from 1 to 5 for sameness of meaning."
    measure = Measure(
        title="Similarity",
        name="Mean similarity",
        question="Does the changed text still mean the same?",
        explanation="Volunteers read an original beside its changed version and rated how alike they are. "
        "Higher is better for the attack.",
        asked="rate the similarity of an original and its variant from 1 (“{lowest}”) to 5 (“{highest}”), "
        "with the changes {changes}",
        higher="was rated more similar",
        tally="mean rating",
    )
    rankings = (
        Ranking(
            1,
            "convincing",
            "Most convincing",
            "Rated most similar and, among equals, least often detected.",
            highest_first=True,
            ties=(TaskRole.DETECTION, False),
        ),
        Ranking(5, "dissimilar", "Least similar", "Rated furthest from their originals.", highest_first=False),
    )
    simulated_range = (3.2, 4.2)

    def score(self, choice: int, shown: Shown) -> int:
        return choice
