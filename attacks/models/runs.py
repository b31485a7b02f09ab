import re

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from attacks.engine.recipes import its_edits
from attacks.jobs.models import UNFINISHED, Job, JobGroup, JobQuerySet, Status
from attacks.models.datasets import Dataset, Text
from attacks.models.shared import EditedText, HasTextForm
from attacks.models.victims import Hardening

MAX_COUNT = 1_000_000
_COUNT_RANGE = [MinValueValidator(1), MaxValueValidator(MAX_COUNT)]


class RunManager(models.Manager["Run"]):
    def get_queryset(self) -> models.QuerySet["Run"]:
        return super().get_queryset().filter(deleted=False)

    def visible(self) -> models.QuerySet["Run"]:
        """An imported run is all or nothing, so it stays out of sight until it is whole."""
        return self.filter(models.Q(imported=False) | models.Q(status=Status.DONE))


class Run(HasTextForm, models.Model):
    """One method against one victim on a sample of a data set, made here or imported from another tool."""

    name = models.CharField(max_length=200)
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="runs")
    method = models.CharField(max_length=100)
    victim = models.CharField(max_length=500)
    classes = models.JSONField(default=list, blank=True, help_text="The victim's, in its order, if known.")
    class_map = models.JSONField(
        default=dict, blank=True, help_text="A label of the data set -> the class that it means in this run’s examples."
    )
    recipe = models.JSONField(default=dict, blank=True, help_text="The engine's Recipe; empty for an import.")
    count = models.PositiveIntegerField(
        null=True, blank=True, validators=_COUNT_RANGE, help_text="Correctly classified texts to attack; empty for all."
    )
    stop_after = models.PositiveIntegerField(
        null=True, blank=True, validators=_COUNT_RANGE, help_text="Stop once this many attacks have succeeded."
    )
    include_training_texts = models.BooleanField(default=False)
    job_group = models.OneToOneField(JobGroup, models.SET_NULL, null=True, blank=True, help_text="Empty for an import.")

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    error = models.TextField(blank=True)
    size = models.PositiveIntegerField(default=0, help_text="Examples when complete, skipped ones included.")
    training_texts_left_out = models.PositiveIntegerField(default=0)
    victim_fingerprint = models.CharField(max_length=64, blank=True)
    victim_outline = models.JSONField(default=dict, blank=True, help_text="What loading it showed, for later runs.")
    lexicon_version = models.CharField(max_length=64, blank=True, help_text="Of the bundled synonyms, if it used them.")
    version = models.CharField(max_length=40, blank=True, help_text="Of advstudy.")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    deleted = models.BooleanField(default=False, help_text="Out of sight, until a job has cleared its examples.")

    imported = models.BooleanField(default=False)
    fingerprint = models.CharField(max_length=64, blank=True, help_text="Of the content, to notice a repeated import.")
    notes = models.JSONField(default=list, blank=True, help_text="On how the file was read.")
    successes_only = models.BooleanField(default=False, help_text="The file held no failures, so no rate is known.")
    lowercased = models.BooleanField(default=False, help_text="The other tool lower-cased its output.")
    respaced = models.BooleanField(default=False, help_text="The other tool put spaces around punctuation.")

    # An evaluation has another run's pairs and recipe, and its own victim's outcomes.
    source = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="evaluations")
    pairs_from = models.CharField(max_length=200, blank=True, help_text="The name that the evaluated run had.")
    hardening = models.ForeignKey(
        Hardening, models.SET_NULL, null=True, blank=True, related_name="runs", help_text="That it puts to the test."
    )

    objects = RunManager()
    with_deleted = models.Manager["Run"]()

    class Meta:
        ordering = ("-id",)
        constraints = [
            models.UniqueConstraint(
                fields=["fingerprint"],
                condition=models.Q(status=Status.DONE, fingerprint__gt=""),
                name="examples_imported_once",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def unfinished(self) -> bool:
        return self.status in UNFINISHED

    @property
    def made_elsewhere(self) -> bool:
        """Its variants are another tool's: it was imported, or it evaluates a run that was."""
        return self.imported or bool(self.pairs_from and not self.recipe)

    @property
    def conditions(self) -> str:
        """What sets it apart from other runs of its method, in a line."""
        recipe, how = self.recipe, "imported"
        if recipe:
            search = "" if recipe["method"] in self.name else f"{recipe['method']}, "
            how = f"{search}{recipe['preset']}{its_edits(recipe)}, up to {recipe['max_rate'] * 100:g}% of words"
        return "; ".join(filter(None, [self.its_victim, how, f"{self.size:,} texts"]))

    @property
    def its_victim(self) -> str:
        """To follow its name, and so empty if that says the same."""
        words = f"{'evaluated on' if self.pairs_from else 'against'} {self.victim}"
        return "" if re.search(rf"{re.escape(words)}(,| \(|$)", self.name) else words

    @property
    def jobs(self) -> JobQuerySet:
        return Job.objects.filter(group__run=self)


class Outcome(models.TextChoices):
    SUCCESSFUL = "successful"
    FAILED = "failed"
    SKIPPED = "skipped"  # the victim was wrong to begin with
    ERROR = "error"


class ExampleQuerySet(models.QuerySet["Example"]):
    def edited(self) -> "ExampleQuerySet":
        """Those with a variant. A failure has one if another tool logged its last try, or in an evaluation."""
        return self.exclude(edit_rows=[])


class Example(EditedText):
    run = models.ForeignKey(Run, models.CASCADE, related_name="examples", db_index=False)
    position = models.PositiveIntegerField(help_text="In the run's sample or file, from 0.")
    text = models.ForeignKey(Text, models.CASCADE, related_name="examples")
    outcome = models.CharField(max_length=10, choices=Outcome)
    queries = models.PositiveIntegerField(null=True, blank=True)
    seconds = models.FloatField(default=0)
    class_before = models.CharField(max_length=100, blank=True)
    class_after = models.CharField(max_length=100, blank=True)
    confidence_before = models.FloatField(null=True, blank=True)
    confidence_after = models.FloatField(null=True, blank=True)
    error = models.TextField(blank=True)
    obstacle = models.CharField(max_length=20, blank=True, db_default="", help_text="What a failed attack lacked.")
    # The long columns come last: SQLite then reads the short ones without walking overflow pages.
    original = models.TextField(help_text="As attacked; another tool's log may spell the text its own way.")
    adversarial = models.TextField(blank=True)

    objects = ExampleQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "position"], name="one_example_per_place_in_a_run")]
        # All that a run's summary and a study's plan need, so that neither reads through the texts.
        indexes = [
            models.Index(
                fields=[
                    *("run", "outcome", "position", "text", "words", "edit_rate"),
                    *("queries", "cv", "gap_score", "seconds", "obstacle"),
                ],
                name="figures_of_examples",
            )
        ]

    def __str__(self) -> str:
        return f"Example {self.position + 1}"
