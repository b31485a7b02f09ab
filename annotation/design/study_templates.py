"""Starting points for a study, as departures from the model's defaults."""

from typing import Any, NamedTuple


class StudyTemplate(NamedTuple):
    title: str
    summary: str
    settings: dict[str, Any]


TEMPLATES = {
    "recommended": StudyTemplate(
        "Recommended", "About 15 minutes: 16 line-up texts, 6 labels, 12 ratings and three checks.", {}
    ),
    "short": StudyTemplate(
        "Five minutes",
        "For a class or a first try: 4 line-up texts, 6 ratings and one check.",
        {
            "per_volunteer": {"lineup": 4, "similarity": 6},
            "answers_per_item": 2,
            "texts_per_method": 30,
            "instructed_checks": 1,
            "identical_pairs": 0,
        },
    ),
    "paper": StudyTemplate(
        "As in the paper",
        "Five volunteers rate ten sources in every variant, and sort 15 texts.",
        {
            "per_volunteer": {"lineup": 15, "similarity": 10},
            "every_variant": True,
            "answers_per_item": 5,
            "texts_per_method": 10,
            "other_percent": 0,
            "max_words": None,
            "highlight": False,
            "practice": False,
            "instructed_checks": 0,
            "identical_pairs": 0,
        },
    ),
    "experts": StudyTemplate(
        "Expert panel",
        "Two to five named annotators judge hundreds of texts each, over days.",
        {
            "annotators": ["Annotator 1", "Annotator 2", "Annotator 3"],
            "entry": "invitation",
            "per_volunteer": {"lineup": 36, "label": 24, "similarity": 100},
            "answers_per_item": 1,
            "overlap_percent": 50,
            "texts_per_method": 100,
            "instructed_checks": 0,
            "identical_pairs": 0,
        },
    ),
}
