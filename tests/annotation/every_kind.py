"""A design that asks a question of every kind."""

OWN_QUESTIONS = [
    {"key": "naturalness", "page": "lineup"},
    {"key": "label", "page": "lineup"},
    {"key": "marking", "page": "lineup"},
    {"key": "tone", "kind": "choice", "wording": "Its tone?", "options": ["Warm", "Cold", "Flat"], "page": "lineup"},
    {"key": "ease", "kind": "rating", "wording": "How easy is it?", "options": ["Hard", *[""] * 9, "Easy"]},
    {"key": "trust", "kind": "slider", "wording": "Do you trust it?", "options": ["No", "Fully"], "page": "ease"},
    {"key": "faults", "kind": "checklist", "wording": "Any faults?", "options": ["Spelling", "Sense"], "page": "ease"},
    {"key": "why", "kind": "text", "wording": "Why?", "shows": "both", "page": "similarity"},
    {"key": "tongue", "kind": "choice", "wording": "First language?", "options": ["English", "Other"]}
    | {"shows": "none", "when": "before"},
    {"key": "comment", "kind": "text", "wording": "Any comment?", "shows": "none"},
]
EVERY_KIND = {
    "own_questions": OWN_QUESTIONS,
    "per_volunteer": {"lineup": 4, "ease": 3, "similarity": 3},
    "texts_per_method": 8,
    "answers_per_item": 2,
    "identical_pairs": 1,
}
