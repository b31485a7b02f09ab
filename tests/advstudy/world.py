"""One of everything, with hostile text wherever a user can put it, and an address for every URL of the site."""

import re
from dataclasses import asdict
from typing import NamedTuple

from django.core.files.base import ContentFile
from django.urls import URLResolver, get_resolver, reverse

from advstudy.accounts.tokens import make_token
from annotation.models import Invitation, Kind
from annotation.models.validators import ID_PLACEHOLDER
from annotation.services.exclusions import exclude
from attacks.engine.recipes import Recipe
from attacks.models import Hardening, Job, Run, RunMetric, Status, TrainedVictim
from attacks.services import uploads
from attacks.services.scores import store_scores
from tests.annotation import factories
from tests.annotation.scored import add_models
from tests.samples import as_csv

# A formula, then markup for text, attributes, scripts and SVG, then LaTeX, Markdown and a template.
HOSTILE = r"""=<xss>"'onxss=1></title></script><xss>&lt;xss&gt;\input{xss}%|[a](xss:){{7|add:7}}"""
PANEL_ID = f"{HOSTILE}/../#panel-5f3a"


class Url(NamedTuple):
    name: str
    route: str
    parts: list[str]


def every_url(resolver=None, route="", namespace=""):
    for entry in (resolver or get_resolver()).url_patterns:
        if isinstance(entry, URLResolver):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from every_url(entry, route + str(entry.pattern), inner)
        else:
            whole = route + str(entry.pattern)
            yield Url(f"{namespace}{entry.name}", whole, re.findall(r"(\w+)>", whole))


class World:
    def __init__(self, user_model):
        bodies = [f"{HOSTILE} {factories.review(number)} {HOSTILE}" for number in range(70)]
        dataset = factories.make_dataset(bodies, labels=(f"{HOSTILE}a", f"{HOSTILE}b"))
        dataset.name = HOSTILE
        dataset.save()
        self.runs = [
            factories.make_run(
                dataset,
                f"{HOSTILE}{number}",
                [body.replace("Still", f"{HOSTILE}{number}") for body in bodies],
                name=f"{HOSTILE}{number}",
                victim=HOSTILE,
                imported=bool(number),
                recipe={} if number else asdict(Recipe("greedy", target=HOSTILE)),
            )
            for number in range(2)
        ]
        self.runs[0].examples.update(class_before=HOSTILE, class_after=f"{HOSTILE}b")
        store_scores(RunMetric(run=self.runs[0], name=HOSTILE, model=HOSTILE), [(0, 0.5), (1, 0.7)])
        evaluation = factories.make_run(dataset, "again", [f"{body}!" for body in bodies], victim=HOSTILE)
        Run.objects.filter(pk=evaluation.pk).update(source=self.runs[0], pairs_from=HOSTILE, notes=[HOSTILE])
        self.study = study = factories.open_study(
            self.runs,
            per_volunteer={"lineup": 4, "pair": 2, "label": 2, "similarity": 4},
            own_questions=[
                {"key": "marking", "page": "lineup"},
                {"key": "mine", "kind": "choice", "wording": HOSTILE, "options": [HOSTILE[:90], "No"], "page": "label"},
                {
                    "key": "group",
                    "kind": "choice",
                    "wording": HOSTILE,
                    "options": [HOSTILE[:90], "No"],
                    "shows": "none",
                },
                {"key": "comment", "kind": "text", "wording": HOSTILE, "shows": "none"},
            ],
            texts_per_method=30,
            entry="panel",
            exit_completed=f"https://panel.example/done?id={ID_PLACEHOLDER}",
            scale=[f"{HOSTILE}{number}" for number in range(5)],
            questions={"similarity": HOSTILE},
            task_instructions={"lineup": HOSTILE},
            **dict.fromkeys(["name", "title", "consent", "instructions"], HOSTILE),
        )
        finished = [factories.answer(factories.arrive(study, panel_id=f"{PANEL_ID}{number}")) for number in range(4)]
        exclude(finished[0], reason=HOSTILE, by=HOSTILE)
        add_models(study, f"{HOSTILE}m")
        self.volunteer = factories.answer(factories.arrive(study, panel_id=PANEL_ID), steps=1)
        invitation = Invitation.objects.create(study=study)
        self.secrets = ["panel-5f3a", study.token, invitation.token, *study.volunteers.values_list("token", flat=True)]

        upload = uploads.store_upload(file=ContentFile(as_csv([(HOSTILE, HOSTILE)]), HOSTILE), kind="texts")
        uploads.start_preview(upload, columns={})
        victim = TrainedVictim.objects.create(name="mine", trained_on=HOSTILE, labels=[HOSTILE], accuracy=1)
        counts = ["seed", "variants", "variants_left_out", "held_out", "right_before", "right_after", "right_in_both"]
        names = dict.fromkeys(["plain", "hardened_on", "other_lexicon"], HOSTILE)
        Hardening.objects.create(victim=victim, **names, **dict.fromkeys(counts, 1))
        self.by_route = {
            "v/": self.volunteer.token,
            "s/": study.token,
            "i/": invitation.token,
            "texts/": dataset.pk,
            "datasets/": dataset.pk,
            "text/": dataset.texts.first().pk,
            "runs/": self.runs[0].pk,
            "examples/": self.runs[0].examples.first().pk,
            "victims/": victim.pk,
            "uploads/": upload.pk,
            "jobs/": Job.objects.create(kind="import", title=HOSTILE, error=HOSTILE, status=Status.FAILED).pk,
            "studies/": study.pk,
            "items/": study.items.filter(kind=Kind.DATA, answers__isnull=False).exclude(method=None).first().pk,
            "volunteers/": finished[0].pk,
            "people/": user_model.objects.create_user(HOSTILE).pk,
        }

    def paths(self, url, user=None):
        """Where the URL leads to something: once for each format that it offers."""
        parts = {}
        if url.parts and url.parts[0] != "extension" and "compare/" not in url.route:
            before = url.route.partition("<")[0].split("/")[-2] + "/"
            if before == "api/":
                parts["pk"] = (user.tokens.first() or make_token(user=user, name=HOSTILE)[0]).pk if user else 1
            else:
                parts[url.parts[0]] = self.by_route[before]
        if "name" in url.parts:
            parts["name"] = "mine" if "victims" in url.route else "success" if "runs" in url.route else "similarity"
        if "key" in url.parts:
            parts["key"] = "mine"
        ticked, listed = f"?runs={self.runs[0].pk}&runs={self.runs[1].pk}", f"?runs={self.runs[0].pk}"
        query = {
            **{f"dashboard:run_{page}": ticked for page in ("compare", "measure", "transfer")},
            **{f"api:evaluation-{name}": listed for name in ("compare", "chart", "transfer-table", "transfer-file")},
            "api:evaluation-compare-file": listed,
            "dashboard:results_answers": "?texts=on",
            "api:result-survey": "?split=group",
            "dashboard:results": "?split=group",
            "api:answer-export": "?texts=true",
            "volunteer:study": "?PROLIFIC_PID=newcomer",
        }.get(url.name, "")
        formats = [{}]
        for part in {"format", "extension"}.intersection(url.parts):
            offered = ["csv", "tex", "md"] if "table" in url.route else ["csv", "json", "jsonl"]
            offered += ["textattack"] * ("runs/<" in url.route)
            offered += ["tex"] * url.name.endswith(("compare-file", "transfer-file", "hardening-file"))
            formats = [{part: extension} for extension in offered]
        return [reverse(url.name, kwargs=parts | chosen) + query for chosen in formats]


def content_of(response):
    return b"".join(response.streaming_content) if response.streaming else response.content
