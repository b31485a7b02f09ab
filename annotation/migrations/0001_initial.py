import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import annotation.models.places
import annotation.models.studies
import annotation.models.validators
import annotation.models.wording


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("attacks", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Method",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=220)),
                (
                    "victim",
                    models.CharField(
                        help_text="Differs between two methods whenever their victims do.", max_length=520
                    ),
                ),
                ("dataset", models.CharField(max_length=100)),
                ("recipe", models.JSONField(blank=True, default=dict, help_text="Empty for an import.")),
                ("successful", models.PositiveIntegerField()),
                (
                    "attempted",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Successful + failed; unknown for an import that held only successes.",
                        null=True,
                    ),
                ),
                ("shared", models.PositiveIntegerField(help_text="Successes on sources that every method flipped.")),
                (
                    "run",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="attacks.run",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "data"), (1, "instructed check"), (2, "identical pair"), (3, "practice")],
                        default=0,
                    ),
                ),
                (
                    "source",
                    models.PositiveIntegerField(
                        help_text="Numbered from 1 within the study; one for all versions of a text."
                    ),
                ),
                (
                    "shared",
                    models.BooleanField(
                        default=False, help_text="The stratum: whether every method flipped this source."
                    ),
                ),
                ("label", models.CharField(blank=True, help_text="The source's true class, if known.", max_length=100)),
                ("words", models.PositiveIntegerField(default=0)),
                ("edit_rate", models.FloatField(default=0)),
                ("cv", models.FloatField(blank=True, null=True)),
                ("gap_score", models.FloatField(blank=True, null=True)),
                ("task", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("accepted", models.JSONField(blank=True, default=list, help_text="The choices that pass.")),
                ("explanation", models.TextField(blank=True)),
                (
                    "edit_rows",
                    models.JSONField(blank=True, default=list, help_text="[start, end, old, new], in text order."),
                ),
                ("original", models.TextField()),
                (
                    "method",
                    models.ForeignKey(
                        blank=True,
                        help_text="Empty unless a variant.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="annotation.method",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(help_text="For you; volunteers never see it.", max_length=200)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                            ("deleted", "Deleted"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        default=annotation.models.studies.new_token, editable=False, max_length=32, unique=True
                    ),
                ),
                (
                    "simulation",
                    models.JSONField(
                        blank=True, help_text="The true effects, if the volunteers are simulated.", null=True
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("launched_at", models.DateTimeField(blank=True, null=True)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "per_volunteer",
                    models.JSONField(
                        default=annotation.models.studies.recommended_counts,
                        error_messages={"blank": "Give volunteers at least one task."},
                        help_text="Task -> answers asked of each.",
                        validators=[annotation.models.validators.validate_counts],
                    ),
                ),
                (
                    "answers_per_item",
                    models.PositiveSmallIntegerField(
                        default=3,
                        help_text="How many people judge each variant in a task.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "texts_per_method",
                    models.PositiveIntegerField(
                        blank=True,
                        default=60,
                        help_text="At most, in a task. Empty for all.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                    ),
                ),
                (
                    "volunteer_limit",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="At most. Fewer texts are used if need be.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                        verbose_name="volunteers",
                    ),
                ),
                (
                    "max_words",
                    models.PositiveIntegerField(
                        blank=True,
                        default=150,
                        help_text="In words. Empty for no limit.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                        verbose_name="longest text",
                    ),
                ),
                (
                    "other_percent",
                    models.PositiveSmallIntegerField(
                        default=25,
                        help_text="Percent of texts kept for sources that not every method flipped, which the validated rate needs.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="share for other successes",
                    ),
                ),
                (
                    "every_variant",
                    models.BooleanField(
                        default=False,
                        help_text="The paper's design, and the only one in which a volunteer meets a source more than once.",
                        verbose_name="every volunteer rates every variant",
                    ),
                ),
                (
                    "highlight",
                    models.BooleanField(
                        default=True,
                        help_text="Without this, people miss a few swaps in a long text, and the rating measures detection.",
                        verbose_name="highlight the changes when rating similarity",
                    ),
                ),
                (
                    "seed",
                    models.PositiveIntegerField(
                        default=annotation.models.studies.new_seed,
                        help_text="The same runs and seed give the same texts.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
                ("practice", models.BooleanField(default=True, verbose_name="start each task with practice")),
                (
                    "instructed_checks",
                    models.PositiveSmallIntegerField(
                        default=1,
                        help_text="Texts that say which answer to give.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10),
                        ],
                    ),
                ),
                (
                    "identical_pairs",
                    models.PositiveSmallIntegerField(
                        default=1,
                        help_text="Hidden among the similarity ratings; 4 or 5 passes.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10),
                        ],
                    ),
                ),
                (
                    "failures_allowed",
                    models.PositiveSmallIntegerField(
                        default=0,
                        help_text="Anyone who fails more is excluded, and their places are offered again.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(20),
                        ],
                        verbose_name="failed checks allowed",
                    ),
                ),
                (
                    "lease_minutes",
                    models.PositiveSmallIntegerField(
                        default=30,
                        help_text="After this long without an answer, a volunteer's other places are offered again.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10080),
                        ],
                        verbose_name="minutes before places lapse",
                    ),
                ),
                (
                    "entry",
                    models.CharField(
                        choices=[
                            ("link", "Anyone with the link"),
                            ("invitation", "Single-use invitations"),
                            ("panel", "A panel such as Prolific or SONA"),
                        ],
                        default="link",
                        max_length=10,
                        verbose_name="who may enter",
                    ),
                ),
                (
                    "panel_parameter",
                    models.CharField(
                        default="PROLIFIC_PID",
                        help_text="The part of the link that carries the panel's id for a person.",
                        max_length=40,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9_-]+\\Z", "Use letters, digits, hyphens and underscores."
                            )
                        ],
                    ),
                ),
                (
                    "exit_completed",
                    models.CharField(
                        blank=True,
                        max_length=1000,
                        validators=[annotation.models.validators.validate_exit],
                        verbose_name="exit when completed",
                    ),
                ),
                (
                    "exit_declined",
                    models.CharField(
                        blank=True,
                        max_length=1000,
                        validators=[annotation.models.validators.validate_exit],
                        verbose_name="exit without consent",
                    ),
                ),
                (
                    "exit_failed",
                    models.CharField(
                        blank=True,
                        max_length=1000,
                        validators=[annotation.models.validators.validate_exit],
                        verbose_name="exit after failed checks",
                    ),
                ),
                (
                    "exit_full",
                    models.CharField(
                        blank=True,
                        max_length=1000,
                        validators=[annotation.models.validators.validate_exit],
                        verbose_name="exit when full",
                    ),
                ),
                ("planned_volunteers", models.PositiveIntegerField(default=0)),
                ("planned_answers", models.PositiveIntegerField(default=0, help_text="The number of places.")),
                ("planned_seconds", models.PositiveIntegerField(default=0, help_text="For one volunteer.")),
                (
                    "labels",
                    models.JSONField(
                        blank=True, default=list, help_text="The label task's classes, in the order offered."
                    ),
                ),
                ("lowercased", models.BooleanField(default=False, help_text="Every text is shown in lower case.")),
                (
                    "respaced",
                    models.BooleanField(default=False, help_text="Every text is shown with standard spacing."),
                ),
                (
                    "title",
                    models.CharField(
                        default=annotation.models.wording.default_title,
                        help_text="What volunteers see.",
                        max_length=200,
                    ),
                ),
                (
                    "scale",
                    models.JSONField(
                        default=annotation.models.wording.default_scale,
                        validators=[annotation.models.validators.validate_scale],
                    ),
                ),
                (
                    "class_names",
                    models.JSONField(
                        blank=True,
                        default=annotation.models.wording.default_class_names,
                        help_text="Label -> what people see.",
                        validators=[annotation.models.validators.validate_class_names],
                    ),
                ),
                (
                    "questions",
                    models.JSONField(
                        default=annotation.models.wording.default_questions,
                        validators=[annotation.models.validators.validate_task_wording],
                    ),
                ),
                (
                    "task_instructions",
                    models.JSONField(
                        default=annotation.models.wording.default_task_instructions,
                        validators=[annotation.models.validators.validate_task_wording],
                    ),
                ),
                (
                    "instructions",
                    models.TextField(
                        blank=True,
                        default=annotation.models.wording.default_instructions,
                        validators=[django.core.validators.MaxLengthValidator(20000)],
                    ),
                ),
                (
                    "consent",
                    models.TextField(
                        default=annotation.models.wording.default_consent,
                        help_text="Add who you are, how to reach you, and whatever your ethics board requires.",
                        validators=[django.core.validators.MaxLengthValidator(20000)],
                    ),
                ),
                (
                    "launch_job",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="attacks.job",
                    ),
                ),
                (
                    "runs",
                    models.ManyToManyField(
                        blank=True, help_text="Of no effect after launch.", related_name="studies", to="attacks.run"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
                "ordering": ("-id",),
            },
        ),
        migrations.CreateModel(
            name="Place",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("task", models.PositiveSmallIntegerField()),
                ("hand", models.PositiveIntegerField(help_text="The balanced list that it was dealt into, from 0.")),
                (
                    "returns",
                    models.PositiveIntegerField(
                        default=0, help_text="Times given up. After one, its hand is not whole."
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="places", to="annotation.item"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="places", to="annotation.study"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="method",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="methods", to="annotation.study"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="study",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="items", to="annotation.study"
            ),
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(default=annotation.models.studies.new_token, max_length=32, unique=True)),
                ("used", models.BooleanField(default=False)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="invitations", to="annotation.study"
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Volunteer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField(help_text="In order of arrival, from 1.")),
                (
                    "token",
                    models.CharField(
                        default=annotation.models.studies.new_token,
                        help_text="Of their private link.",
                        max_length=32,
                        unique=True,
                    ),
                ),
                (
                    "guest_token",
                    models.CharField(
                        default=annotation.models.studies.new_token,
                        help_text="Of a link that can answer but cannot erase.",
                        max_length=32,
                        unique=True,
                    ),
                ),
                (
                    "progress",
                    models.CharField(
                        choices=[
                            ("active", "Answering"),
                            ("lapsed", "Left"),
                            ("finished", "Finished"),
                            ("no room", "Came back too late"),
                            ("withdrawn", "Withdrew"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("position", models.PositiveSmallIntegerField(default=0, help_text="Of the step that they are on.")),
                ("length", models.PositiveSmallIntegerField(default=0, help_text="Their number of steps.")),
                ("consented_at", models.DateTimeField()),
                ("seen_at", models.DateTimeField(help_text="When they last moved on a step, or withdrew.")),
                (
                    "withdrew_after_completing",
                    models.BooleanField(default=False, help_text="They are still owed their payment."),
                ),
                ("excluded", models.BooleanField(default=False, help_text="`exclusions` says when and why.")),
                ("failed_instructed", models.PositiveSmallIntegerField(default=0)),
                ("failed_identical", models.PositiveSmallIntegerField(default=0)),
                ("speeding", models.BooleanField(default=False)),
                ("straight_lining", models.BooleanField(default=False)),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="volunteers",
                        to="annotation.study",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveSmallIntegerField()),
                (
                    "key",
                    models.CharField(
                        default=annotation.models.places.new_key,
                        help_text="All that the browser learns about this step.",
                        max_length=16,
                    ),
                ),
                (
                    "page",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Instructions"), (1, "Question"), (2, "Feedback")], default=1
                    ),
                ),
                ("task", models.PositiveSmallIntegerField()),
                (
                    "source",
                    models.PositiveIntegerField(
                        blank=True, help_text="The item's, unless the design lets this step repeat a source.", null=True
                    ),
                ),
                ("variant_first", models.BooleanField(default=False)),
                (
                    "seconds_left",
                    models.PositiveIntegerField(default=0, help_text="Expected, for this step and all later ones."),
                ),
                (
                    "item",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.item",
                    ),
                ),
                (
                    "place",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.place",
                    ),
                ),
                (
                    "volunteer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="annotation.volunteer",
                    ),
                ),
            ],
            options={
                "ordering": ("position",),
            },
        ),
        migrations.AddField(
            model_name="place",
            name="holder",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="places",
                to="annotation.volunteer",
            ),
        ),
        migrations.CreateModel(
            name="PanelId",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("value", models.CharField(max_length=200)),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="panel_ids",
                        to="annotation.study",
                    ),
                ),
                (
                    "volunteer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="panel_id", to="annotation.volunteer"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Exclusion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("excluded", models.BooleanField(help_text="False for a reinstatement.")),
                ("reason", models.CharField(max_length=300)),
                (
                    "by",
                    models.CharField(
                        blank=True, help_text="A user's name; empty for the study's own rule.", max_length=150
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "volunteer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exclusions",
                        to="annotation.volunteer",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveSmallIntegerField(help_text="Of the volunteer's step.")),
                (
                    "kind",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "data"), (1, "instructed check"), (2, "identical pair"), (3, "practice")],
                        default=0,
                    ),
                ),
                ("source", models.PositiveIntegerField()),
                ("shared", models.BooleanField()),
                ("task", models.PositiveSmallIntegerField(help_text="The task's code.")),
                ("choice", models.PositiveSmallIntegerField(help_text="The option picked, from 1.")),
                (
                    "value",
                    models.PositiveSmallIntegerField(
                        help_text="Similarity 1-5; line-up 1 = said modified; pair and label 1 = right; check and practice 1 = passed."
                    ),
                ),
                ("surplus", models.BooleanField(default=False, help_text="Its place had gone to someone else.")),
                ("active_ms", models.PositiveIntegerField(help_text="How long the page was in view.")),
                ("answered_at", models.DateTimeField()),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="answers", to="annotation.item"
                    ),
                ),
                (
                    "method",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.method",
                    ),
                ),
                (
                    "place",
                    models.OneToOneField(
                        blank=True,
                        help_text="Empty unless it counts towards its item's quota.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="annotation.place",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="annotation.study",
                    ),
                ),
                (
                    "volunteer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="annotation.volunteer",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="method",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="method_names_differ_within_a_study"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["study", "kind", "source"], name="annotation__study_i_7dcf52_idx"),
        ),
        migrations.AddIndex(
            model_name="volunteer",
            index=models.Index(condition=models.Q(("progress", "active")), fields=["study"], name="active_volunteers"),
        ),
        migrations.AddConstraint(
            model_name="volunteer",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_volunteer_per_number"),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=models.UniqueConstraint(fields=("volunteer", "position"), name="one_step_per_position"),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=models.UniqueConstraint(fields=("volunteer", "source"), name="a_volunteer_meets_a_source_once"),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=models.UniqueConstraint(
                condition=models.Q(("place__isnull", False), ("source", None)),
                fields=("volunteer", "item"),
                name="a_volunteer_rates_a_variant_once",
            ),
        ),
        migrations.AddIndex(
            model_name="place",
            index=models.Index(
                condition=models.Q(("holder", None)), fields=["study", "returns", "hand"], name="free_places"
            ),
        ),
        migrations.AddIndex(
            model_name="place",
            index=models.Index(condition=models.Q(("holder__isnull", False)), fields=["holder"], name="held_places"),
        ),
        migrations.AddConstraint(
            model_name="panelid",
            constraint=models.UniqueConstraint(fields=("study", "value"), name="a_panel_id_takes_part_once"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["study", "id", "place"], name="annotation__study_i_d2ea0e_idx"),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(fields=("volunteer", "position"), name="one_answer_per_step"),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.CheckConstraint(
                condition=models.Q(("choice__gte", 1), ("value__lte", 5)), name="answer_is_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.CheckConstraint(
                condition=models.Q(("surplus", False), ("place", None), _connector="OR"), name="surplus_fills_no_place"
            ),
        ),
    ]
