"""What a run and its examples have in common with the copies that a study takes of them."""

from django.db import models

from attacks.engine.metrics.placement import edit_metrics
from attacks.engine.text.edits import Edit
from attacks.formats.uniform import TextForm


class HasTextForm:
    """For a model with a column for each part of a `TextForm`."""

    @property
    def text_form(self) -> TextForm:
        return TextForm(*(getattr(self, part) for part in TextForm._fields))

    @text_form.setter
    def text_form(self, form: TextForm) -> None:
        vars(self).update(form._asdict())


class EditedText(models.Model):
    """The edits of a subclass's `original`, with a column for each of `EDIT_FIGURES`."""

    words = models.PositiveIntegerField(default=0)
    edit_rate = models.FloatField(default=0)
    cv = models.FloatField(null=True, blank=True)
    gap_score = models.FloatField(null=True, blank=True)
    edit_rows = models.JSONField(default=list, blank=True, help_text="[start, end, old, new], in text order.")

    original: "models.TextField[str, str]"

    class Meta:
        abstract = True

    @property
    def edits(self) -> list[Edit]:
        return [Edit(*row) for row in self.edit_rows]

    def record_edits(self, edits: list[Edit]) -> None:
        self.edit_rows = [list(edit) for edit in edits]
        self.measure(self.original, edits)

    def measure(self, original: str, edits: list[Edit]) -> None:
        self.words, _, self.edit_rate, self.cv, self.gap_score = edit_metrics(original, edits)
