"""What volunteers can be asked. A new kind is a subclass of `QuestionSpec` in `KINDS`, and a template partial."""

from annotation.questions.base import QuestionSpec
from annotation.questions.checklist import Checklist
from annotation.questions.choice import Choice
from annotation.questions.marking import Marking
from annotation.questions.rating import Rating
from annotation.questions.slider import Slider
from annotation.questions.text import FreeText

KINDS: dict[str, type[QuestionSpec]] = {
    kind.kind: kind for kind in (Rating, Slider, Choice, Checklist, FreeText, Marking)
}
