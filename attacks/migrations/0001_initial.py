import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="TrainedVictim",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.SlugField(
                        error_messages={"unique": "There is already a victim with this name."},
                        max_length=100,
                        unique=True,
                    ),
                ),
                ("trained_on", models.CharField(max_length=100)),
                ("labels", models.JSONField(default=list)),
                ("accuracy", models.FloatField(help_text="On the texts held out from training.")),
                ("weights", models.BinaryField(help_text="In safetensors format.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ("name",),
            },
        ),
        migrations.CreateModel(
            name="Dataset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                (
                    "other_names",
                    models.JSONField(blank=True, default=list, help_text="Under which the same texts came again."),
                ),
                ("size", models.PositiveIntegerField(default=0)),
                ("labels", models.JSONField(blank=True, default=dict, help_text="Label -> number of texts.")),
                (
                    "fingerprint",
                    models.CharField(
                        blank=True, help_text="Of the content, to notice a repeated import.", max_length=64
                    ),
                ),
                (
                    "from_examples",
                    models.BooleanField(default=False, help_text="Holds the originals of imported runs, and may grow."),
                ),
                ("ready", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ("-id",),
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("ready", True)),
                        fields=("name",),
                        name="dataset_name_is_unique",
                        violation_error_message="There is already a data set with this name.",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("fingerprint__gt", ""), ("ready", True)),
                        fields=("fingerprint",),
                        name="texts_imported_once",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("method", models.CharField(max_length=100)),
                ("victim", models.CharField(max_length=500)),
                (
                    "classes",
                    models.JSONField(blank=True, default=list, help_text="The victim's, in its order, if known."),
                ),
                (
                    "recipe",
                    models.JSONField(blank=True, default=dict, help_text="The engine's Recipe; empty for an import."),
                ),
                (
                    "count",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Correctly classified texts to attack; empty for all.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                    ),
                ),
                (
                    "stop_after",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Stop once this many attacks have succeeded.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                    ),
                ),
                ("include_training_texts", models.BooleanField(default=False)),
                (
                    "local",
                    models.BooleanField(
                        default=False,
                        help_text="Names a file or module that workers may lack, so only its own command works on it.",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "size",
                    models.PositiveIntegerField(default=0, help_text="Examples when complete, skipped ones included."),
                ),
                ("training_texts_left_out", models.PositiveIntegerField(default=0)),
                ("victim_fingerprint", models.CharField(blank=True, max_length=64)),
                ("version", models.CharField(blank=True, help_text="Of advstudy.", max_length=40)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                ("imported", models.BooleanField(default=False)),
                (
                    "fingerprint",
                    models.CharField(
                        blank=True, help_text="Of the content, to notice a repeated import.", max_length=64
                    ),
                ),
                (
                    "successes_only",
                    models.BooleanField(default=False, help_text="The file held no failures, so no rate is known."),
                ),
                ("lowercased", models.BooleanField(default=False, help_text="The other tool lower-cased its output.")),
                (
                    "respaced",
                    models.BooleanField(default=False, help_text="The other tool put spaces around punctuation."),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="attacks.dataset"
                    ),
                ),
            ],
            options={
                "ordering": ("-id",),
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("title", models.CharField(blank=True, max_length=300)),
                ("arguments", models.JSONField(default=dict)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("attempt", models.PositiveSmallIntegerField(default=0)),
                (
                    "due_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now,
                        help_text="When the sweeper steps in: the lease ends, or the message counts as lost.",
                    ),
                ),
                ("done", models.PositiveBigIntegerField(default=0)),
                ("total", models.PositiveBigIntegerField(default=0)),
                ("result", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "run",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="attacks.run",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Text",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("body", models.TextField()),
                ("label", models.CharField(blank=True, max_length=100)),
                (
                    "digest",
                    models.BigIntegerField(
                        help_text="Equal for texts that differ only in case, spacing or punctuation."
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="texts", to="attacks.dataset"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Example",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField(help_text="In the run's sample or file, from 0.")),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("successful", "Successful"),
                            ("failed", "Failed"),
                            ("skipped", "Skipped"),
                            ("error", "Error"),
                        ],
                        max_length=10,
                    ),
                ),
                ("queries", models.PositiveIntegerField(blank=True, null=True)),
                ("seconds", models.FloatField(default=0)),
                ("words", models.PositiveIntegerField(default=0)),
                ("edit_rate", models.FloatField(default=0)),
                ("cv", models.FloatField(blank=True, null=True)),
                ("gap_score", models.FloatField(blank=True, null=True)),
                ("class_before", models.CharField(blank=True, max_length=100)),
                ("class_after", models.CharField(blank=True, max_length=100)),
                ("confidence_before", models.FloatField(blank=True, null=True)),
                ("confidence_after", models.FloatField(blank=True, null=True)),
                ("error", models.TextField(blank=True)),
                (
                    "edit_rows",
                    models.JSONField(blank=True, default=list, help_text="[start, end, old, new], in text order."),
                ),
                (
                    "original",
                    models.TextField(help_text="As attacked; another tool's log may spell the text its own way."),
                ),
                ("adversarial", models.TextField(blank=True)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="examples",
                        to="attacks.run",
                    ),
                ),
                (
                    "text",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="examples", to="attacks.text"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(choices=[("texts", "Texts"), ("examples", "Examples")], max_length=10)),
                ("file_name", models.CharField(max_length=255)),
                ("size", models.PositiveBigIntegerField()),
                (
                    "columns",
                    models.JSONField(blank=True, default=dict, help_text="Role -> header, where the user chose one."),
                ),
                (
                    "preview",
                    models.JSONField(blank=True, default=dict, help_text="Empty until the file has been read."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "job",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="uploads",
                        to="attacks.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="UploadPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("content", models.BinaryField()),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="attacks.upload"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("fingerprint__gt", ""), ("status", "done")),
                fields=("fingerprint",),
                name="examples_imported_once",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["status", "due_at"], name="attacks_job_status_8ececc_idx"),
        ),
        migrations.AddConstraint(
            model_name="example",
            constraint=models.UniqueConstraint(fields=("run", "position"), name="one_example_per_place_in_a_run"),
        ),
    ]
