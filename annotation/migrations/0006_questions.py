import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0005_drop_derived_flags"),
    ]

    operations = [
        migrations.RemoveConstraint("answer", "one_answer_per_step"),
        migrations.RemoveConstraint("answer", "answer_is_in_range"),
        migrations.RenameField("answer", "task", "question"),
        migrations.CreateModel(
            name="Question",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "code",
                    models.PositiveSmallIntegerField(help_text="How the study's places, steps and answers name it."),
                ),
                ("key", models.CharField(max_length=40)),
                ("kind", models.CharField(max_length=20)),
                ("wording", models.TextField()),
                ("title", models.CharField(blank=True, max_length=60)),
                ("instructions", models.TextField(blank=True)),
                ("options", models.JSONField(blank=True, default=list)),
                ("shows", models.CharField(max_length=10)),
                ("role", models.CharField(max_length=10)),
                ("page", models.CharField(blank=True, max_length=40)),
                ("when", models.CharField(max_length=10)),
            ],
            options={
                "ordering": ("code",),
            },
        ),
        migrations.AddField(
            model_name="answer",
            name="response",
            field=models.JSONField(blank=True, help_text="Whatever a choice and a value cannot hold.", null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="digest",
            field=models.BigIntegerField(blank=True, help_text="The source's, as in any data set or study.", null=True),
        ),
        migrations.AlterField(
            model_name="answer",
            name="active_ms",
            field=models.PositiveIntegerField(help_text="How long the page was in view, shared among its answers."),
        ),
        migrations.AlterField(
            model_name="answer",
            name="choice",
            field=models.PositiveSmallIntegerField(help_text="The option picked, from 1; 0 unless exactly one is."),
        ),
        migrations.AlterField(
            model_name="answer",
            name="item",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="answers",
                to="annotation.item",
            ),
        ),
        migrations.AlterField(
            model_name="answer",
            name="kind",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "data"), (1, "instructed check"), (2, "identical pair"), (3, "practice"), (4, "survey")],
                default=0,
            ),
        ),
        migrations.AlterField(
            model_name="answer",
            name="question",
            field=models.PositiveSmallIntegerField(help_text="The code of one of the study's questions."),
        ),
        migrations.AlterField(
            model_name="answer",
            name="shared",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="answer",
            name="source",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="answer",
            name="value",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="As the question's kind scores it; for checks and practice, 1 = passed.",
                null=True,
            ),
        ),
        migrations.AlterField(
            model_name="item",
            name="kind",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "data"), (1, "instructed check"), (2, "identical pair"), (3, "practice"), (4, "survey")],
                default=0,
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(
                fields=("volunteer", "position", "question"), name="one_answer_per_question"
            ),
        ),
        migrations.AddField(
            model_name="question",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="question_rows",
                to="annotation.study",
            ),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(fields=("study", "code"), name="question_codes_differ_within_a_study"),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(fields=("study", "key"), name="question_keys_differ_within_a_study"),
        ),
    ]
