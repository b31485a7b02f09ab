"""The questions that every study can ask by giving them a count. Their codes never change."""

from dataclasses import replace

from annotation.questions.base import Practice, Preset, QuestionSpec, Shows
from annotation.questions.base import gettext_noop as _
from annotation.questions.choice import MODIFIED, SIDES, Choice
from annotation.questions.marking import Marking
from annotation.questions.measures import QuestionRole, Ranking
from annotation.questions.rating import Rating

_SIMILARITY = Rating(
    key="similarity",
    code=1,
    title="Similarity",
    shows=Shows.BOTH,
    role=QuestionRole.MEANING,
    wording=_("How close in meaning are these two texts?"),
    instructions=_(
        "You will see two versions of a text. Read both, and rate how close they are in meaning.\n\n"
        "Judge what the texts say, not how many words differ. One word can change everything, or nothing."
    ),
    options=(_("Very different"), _("Different"), _("Partly the same"), _("Nearly the same"), _("The same")),
    preset=Preset(
        heading=_("Compare two texts"),
        summary="The original and a variant, rated from 1 to 5 for sameness of meaning.",
        seconds_to_decide=5.0,
        simulated_range=(0.55, 0.8),
        asked="rate the similarity of an original and its variant from 1 (“{lowest}”) to 5 (“{highest}”)",
        words={
            "name": "Mean similarity",
            "question": "Does the changed text still mean the same?",
            "explanation": "Volunteers read an original beside its changed version and rated how alike they are. "
            "Higher is better for the attack.",
            "higher": "was rated more similar",
            "tally": "mean rating",
        },
        rankings=(
            Ranking(
                1,
                "convincing",
                "Most convincing",
                "Rated most similar and, among equals, least often detected.",
                highest_first=True,
                ties=(QuestionRole.DETECTION, False),
            ),
            Ranking(5, "dissimilar", "Least similar", "Rated furthest from their originals.", highest_first=False),
        ),
        practice=(
            Practice(
                _("The shop is small, but the staff are helpful and the prices are fair."),
                _("The store is little, but the staff are helpful and the prices are fair."),
                [4, 5],
                _("Two words differ, but both texts say the same thing. That is a 4 or a 5."),
            ),
            Practice(
                _("We arrived late and found that the room was spotless."),
                _("We arrived late and found that the room was filthy."),
                [1, 2],
                _("Only one word differs, but it turns the meaning round. That is a 1 or a 2."),
            ),
        ),
    ),
)

_LINEUP = Choice(
    key="lineup",
    code=2,
    title="Line-up",
    role=QuestionRole.DETECTION,
    wording=_("Has a computer modified this text?"),
    instructions=_(
        "You will read texts one at a time. Some are untouched. In others, a computer has changed something.\n\n"
        "Say whether you think each one was modified. Untouched texts can have mistakes too, so go by your best guess."
    ),
    options=(_("No, it is untouched"), _("Yes, it is modified")),
    preset=Preset(
        heading=_("Spot the modified texts"),
        summary="One text at a time, about half of them originals: has it been modified?",
        seconds_per_word=0.2,
        simulated_range=(0.7, 0.4),
        simulated_originals=0.25,
        asked="judge whether single texts had been modified",
        words={
            "name": "Detection ratio",
            "question": "Do people notice that a text was changed?",
            "explanation": "Volunteers read single texts, some changed and some not, and said which seemed modified. "
            "People also suspect untouched texts: those are false alarms. The nearer an attack comes to the "
            "false-alarm rate (the dashed line), the better it hides.",
            "higher": "was detected more often",
            "tally": "said modified",
            "originals": "False alarms",
        },
        rankings=(
            Ranking(
                2,
                "detected",
                "Most detected",
                "Most often called modified in a line-up.",
                highest_first=True,
                ties=(QuestionRole.DETECTION, True),
            ),
            Ranking(
                4,
                "unnoticed",
                "Least detected",
                "Least often called modified in a line-up.",
                highest_first=False,
                ties=(QuestionRole.MEANING, True),
            ),
        ),
        practice=(
            Practice(
                _("I missed the last train, so I had to catch a taxi home."),
                _("I missed the last train, so I had to arrest a taxi home."),
                [MODIFIED],
                _("This text was modified: “catch a taxi” became “arrest a taxi”. Real changes may be harder to see."),
            ),
        ),
    ),
)

_PAIR = Choice(
    key="pair",
    code=3,
    title="Pair",
    shows=Shows.BOTH,
    role=QuestionRole.DETECTION,
    wording=_("Which text has a computer modified?"),
    instructions=_(
        "You will see two versions of a text. One is the original. A computer made the other from it."
        "\n\nPick the one that you think was modified. If you cannot tell, guess."
    ),
    options=SIDES,
    preset=Preset(
        heading=_("Pick the modified text"),
        summary="The original and a variant in random order: which is the modified one?",
        seconds_per_word=0.3,
        simulated_range=(0.85, 0.6),
        asked="pick the modified text from a pair",
        words={
            "title": "Pair detection",
            "name": "Pair accuracy",
            "question": "Can people pick the changed text from a pair?",
            "explanation": "Volunteers saw an original and its changed version, and picked the one that seemed "
            "modified. Guessing scores 50% (the dashed line), so the nearer an attack comes to that, the better it "
            "hides.",
            "higher": "was picked out more often",
            "tally": "picked it out",
        },
        rankings=(Ranking(3, "picked", "Most picked out", "Most often picked from a pair.", highest_first=True),),
        practice=(
            Practice(
                _("She runs a small bakery on the corner of our street."),
                _("She sprints a small bakery on the corner of our street."),
                [2],
                _("Text B was modified: “runs” became “sprints”, which does not fit a bakery."),
            ),
        ),
    ),
)

_LABEL = Choice(
    key="label",
    code=4,
    title="Label",
    role=QuestionRole.LABEL,
    wording=_("Which of these describes the text best?"),
    instructions=_("You will read texts one at a time. For each, pick the description that fits it best."),
    preset=Preset(
        heading=_("Sort the texts"),
        summary="One text, variant or original: which class does it belong to?",
        seconds_to_decide=2.0,
        seconds_per_word=0.15,
        simulated_range=(0.75, 0.9),
        simulated_originals=0.93,
        asked="choose the class of single texts",
        words={
            "name": "Label kept",
            "question": "Do people still give the text its true label?",
            "explanation": "Volunteers read one text and chose its class. If they too change their answer, the attack "
            "changed the meaning and the model was not fooled. The originals show how often people are right anyway.",
            "higher": "kept its label more often",
            "tally": "chose the true label",
        },
        rankings=(Ranking(6, "relabelled", "Label lost", "Least often given their true label.", highest_first=False),),
    ),
)

_NATURALNESS = Rating(
    key="naturalness",
    code=5,
    title="Naturalness",
    wording=_("How natural does this text sound?"),
    instructions=_("Rate how much each text sounds like something that a person would write, whatever it says."),
    options=(_("Very unnatural"), _("Unnatural"), _("In between"), _("Natural"), _("Very natural")),
    preset=Preset(
        heading=_("Rate the texts"),
        summary="One text, variant or original, rated from 1 to 5 for how natural it sounds.",
        asked="rate the naturalness of single texts from 1 (“{lowest}”) to 5 (“{highest}”)",
        words={"name": "Mean naturalness", "higher": "was rated more natural", "tally": "mean naturalness"},
    ),
)

_GRAMMAR = Rating(
    key="grammar",
    code=6,
    title="Grammar",
    wording=_("How correct is this text’s grammar?"),
    instructions=_("Rate the grammar of each text. Leave aside its style, and whether you agree with it."),
    options=(_("Full of errors"), _("Many errors"), _("Some errors"), _("A slip or two"), _("No errors")),
    preset=Preset(
        heading=_("Rate the texts"),
        summary="One text, variant or original, rated from 1 to 5 for its grammar.",
        asked="rate the grammar of single texts from 1 (“{lowest}”) to 5 (“{highest}”)",
        words={"name": "Mean grammar", "higher": "was rated more grammatical", "tally": "mean grammar"},
    ),
)

_MARKING = Marking(
    key="marking",
    code=7,
    title="Marking",
    wording=_("Mark the words that you think were changed."),
    instructions=_("A computer may have changed each text. Mark every word that you suspect, or none."),
    preset=Preset(
        heading=_("Find the changed words"),
        summary="One text: which of its words were changed?",
        seconds_per_word=0.25,
        simulated_range=(0.6, 0.3),
        asked="mark the words that they thought had been changed in single texts",
        words={"question": "Can people find the changed words?"},
    ),
)

READY_MADE: dict[str, QuestionSpec] = {
    spec.key: replace(spec, preset=replace(spec.preset, meant=(spec.wording, spec.role, len(spec.options))))
    for spec in (_LINEUP, _LABEL, _PAIR, _SIMILARITY, _NATURALNESS, _GRAMMAR, _MARKING)
}
# The study form offers these first, and the items export always has their columns.
STANDARD = ("lineup", "label", "pair", "similarity")
