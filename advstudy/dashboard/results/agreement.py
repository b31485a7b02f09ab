"""An expert panel's agreement and disagreements."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from advstudy.dashboard.access import reader
from advstudy.dashboard.pages import launched_study, page_of
from annotation.reports.agreement import expert_report
from attacks.formats.figures import PERCENT
from attacks.formats.text_table import TextTable


@reader
def agreement(request: HttpRequest, pk: int) -> HttpResponse:
    study = launched_study(pk)
    if not study.annotators:
        return redirect("dashboard:results", pk)
    report = expert_report(study)
    pairs = [
        [
            f"{pair['title']}: {pair['a']} and {pair['b']}",
            f"{pair['items']:,}",
            PERCENT.show(pair["same"]),
            "–" if pair["alpha"] is None else f"{pair['alpha']:z.2f}",
        ]
        for pair in report["pairs"]
    ]
    page = page_of(request, report["disagreements"])
    items = study.items.in_bulk([found["item"] for found in page])
    context = {
        "study": study,
        "pairs": TextTable(["Pair", "Items", "Same", "Alpha"], pairs),
        "page": page,
        "rows": [(found, items[found["item"]]) for found in page],
    }
    return render(request, "dashboard/results/agreement.html", context)
