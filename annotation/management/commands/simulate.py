from argparse import ArgumentParser
from typing import Any

from annotation.models import Study
from annotation.questions import TASKS
from annotation.services.simulation import simulate
from attacks.errors import InputError
from attacks.management import base


class Command(base.Command):
    help = "Send simulated volunteers, with known true effects, through a copy of a study."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", nargs="?", help="its name or number (default: the newest real study)")
        parser.add_argument("--seed", type=int, default=0)
        for name, task in TASKS.items():
            scale = "{} to {}".format(*task.scale)
            parser.add_argument(
                f"--{name}", type=float, nargs="+", metavar="MEAN", help=f"each method's true mean, {scale}"
            )

    def run(self, **options: Any) -> dict[str, Any]:
        effects = {name: options[name] for name in TASKS if options[name]}
        with base.progress_bar("Simulating", "volunteer") as report:
            copy = simulate(_find(options["study"]), effects=effects, seed=options["seed"], report=report)
        return {
            "study": copy.pk,
            "name": copy.name,
            "simulated": True,
            "volunteers": copy.volunteers.count(),
            "answers": copy.answers.count(),
            "effects": (copy.simulation or {})["effects"],
        }

    def describe(self, result: dict[str, Any]) -> str:
        lines = ["Study {study}, “{name}”: {answers:,} answers from {volunteers:,} volunteers.".format(**result)]
        for task, means in result["effects"].items():
            lines.append(f"True {task}: " + ", ".join(f"{method} {mean:g}" for method, mean in means.items()))
        return "\n".join(lines)


def _find(wanted: str | None) -> Study:
    studies = list(Study.objects.only("name", "simulation"))
    if wanted is None:
        matches = [study for study in studies if not study.simulated][:1]
    else:
        matches = [study for study in studies if study.name == wanted] or [s for s in studies if str(s.pk) == wanted]
    if len(matches) == 1:
        return Study.objects.get(pk=matches[0].pk)
    if not studies:
        raise InputError("There is no study yet. Make one in the dashboard; it may stay a draft.")
    listed = "; ".join(f"{study.pk} “{study}”" for study in (matches or studies)[:20])
    raise InputError(f"Name one of these studies by its number: {listed}.")
