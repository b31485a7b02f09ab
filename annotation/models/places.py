import secrets

from django.db import models

from annotation.models.items import Item
from annotation.models.studies import Study
from annotation.models.volunteers import Volunteer


def new_key() -> str:
    return secrets.token_hex(8)


class Place(models.Model):
    """Room for one page of answers. An item has as many as its quota, each with one holder, so none can pass it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="places")
    item = models.ForeignKey(Item, models.CASCADE, related_name="places")
    task = models.PositiveSmallIntegerField()
    hand = models.PositiveIntegerField(help_text="The balanced list that it was dealt into, from 0.")
    returns = models.PositiveIntegerField(default=0, help_text="Times given up. After one, its hand is not whole.")
    holder = models.ForeignKey(Volunteer, models.SET_NULL, null=True, blank=True, related_name="places", db_index=False)

    class Meta:
        indexes = [
            models.Index(fields=["study", "returns", "hand"], condition=models.Q(holder=None), name="free_places"),
            models.Index(fields=["holder"], condition=models.Q(holder__isnull=False), name="held_places"),
        ]

    def __str__(self) -> str:
        return f"Place {self.pk}"


class Page(models.IntegerChoices):
    INSTRUCTIONS = 0
    QUESTION = 1
    FEEDBACK = 2  # on the practice question just before
    HAND_IN = 3  # an annotator's last


class Step(models.Model):
    """One page of one volunteer's way through a study."""

    volunteer = models.ForeignKey(Volunteer, models.CASCADE, related_name="steps", db_index=False)
    position = models.PositiveSmallIntegerField()
    key = models.CharField(max_length=16, default=new_key, help_text="All that the browser learns about this step.")
    page = models.PositiveSmallIntegerField(choices=Page, default=Page.QUESTION)
    task = models.PositiveSmallIntegerField()
    item = models.ForeignKey(Item, models.CASCADE, null=True, blank=True, related_name="+")
    place = models.ForeignKey(Place, models.CASCADE, null=True, blank=True, related_name="+")
    source = models.PositiveIntegerField(
        null=True, blank=True, help_text="The item's, unless the design lets this step repeat a source."
    )
    variant_first = models.BooleanField(default=False)
    seconds_left = models.PositiveIntegerField(default=0, help_text="Expected, for this step and all later ones.")

    class Meta:
        ordering = ("position",)
        constraints = [
            models.UniqueConstraint(fields=["volunteer", "position"], name="one_step_per_position"),
            models.UniqueConstraint(fields=["volunteer", "source"], name="a_volunteer_meets_a_source_once"),
            models.UniqueConstraint(
                fields=["volunteer", "item"],
                condition=models.Q(source=None, place__isnull=False),
                name="a_volunteer_rates_a_variant_once",
            ),
        ]

    def __str__(self) -> str:
        return f"Step {self.position + 1}"
