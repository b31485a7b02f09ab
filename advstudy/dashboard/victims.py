from collections.abc import Callable

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.text import capfirst

from advstudy.dashboard.access import reader, researcher
from advstudy.dashboard.forms import errors_into, option_field
from advstudy.dashboard.pages import confirm_deletion
from advstudy.downloads import paper_table_file
from annotation.models import State, Study
from annotation.reports.exports import validated_variants
from attacks.models import UNFINISHED, Dataset, Hardening, Run, Status, TrainedVictim
from attacks.services import catalogue
from attacks.services.defence import defence_notes, defence_report, defence_table
from attacks.services.victims import HARDENING_OPTIONS, delete_victim, start_training


def _chosen_by_name(name: str, offered: Callable[[], list[str]]) -> forms.Field:
    option = HARDENING_OPTIONS[name]
    return forms.ChoiceField(
        choices=lambda: [("", capfirst(option.unset)), *((each, each) for each in offered())],
        label=option.title,
        help_text=option.help,
        required=False,
    )


class TrainingForm(forms.Form):
    dataset = forms.ModelChoiceField(Dataset.objects.ready(), label="Texts", empty_label=None)
    name = forms.CharField(help_text="Letters, digits and hyphens, as in news-cnn.")
    vectors = forms.ChoiceField(
        choices=lambda: [("", "None: start from random ones"), *((name, name) for name in catalogue.vectors())],
        label="Starting word vectors",
        required=False,
        help_text="They raise accuracy on small data sets. Whoever runs the server offers them in ADVSTUDY_VECTORS.",
    )
    harden = option_field(HARDENING_OPTIONS["harden"])
    plain = _chosen_by_name("plain", catalogue.cnns)
    harden_from_run = forms.ModelChoiceField(
        Run.objects.filter(status=Status.DONE), label="Harden it on a run’s successes", empty_label="No", required=False
    )
    harden_from_study = forms.ModelChoiceField(
        Study.objects.exclude(state=State.DRAFT),
        label="Or on a study’s validated examples",
        empty_label="No",
        required=False,
    )
    other_lexicon = _chosen_by_name("other_lexicon", catalogue.lexicons)
    attacked_texts = option_field(HARDENING_OPTIONS["attacked_texts"])
    attacked_texts.required = False


@reader
def victims(request: HttpRequest) -> HttpResponse:
    trained = TrainedVictim.objects.defer("weights").select_related("hardening")
    context = {"bundled": catalogue.BUNDLED_VICTIM, "trained": trained, "registered": catalogue.registered_victims()}
    return render(request, "dashboard/victims.html", context)


@researcher
def victim_new(request: HttpRequest) -> HttpResponse:
    form = TrainingForm(request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        with errors_into(form):
            study = form.cleaned_data.pop("harden_from_study")
            job = start_training(**form.cleaned_data, variants=study and validated_variants(study))
            return redirect("dashboard:job", job.pk)
    return render(request, "dashboard/victim_new.html", {"form": form, "title": "Train a victim", "submit": "Train"})


@reader
def victim_hardening(request: HttpRequest, pk: int) -> HttpResponseBase:
    hardening = get_object_or_404(Hardening.objects.select_related("victim").defer("victim__weights"), victim=pk)
    report = defence_report(hardening)
    if extension := request.GET.get("download"):
        return paper_table_file(defence_table(report), f"{report['hardened']} hardening", extension)
    context = {
        "report": report,
        "rows": [(each["title"], [each["before"], each["after"]]) for each in report["attacks"]],
        "notes": defence_notes(report),
        "live": hardening.runs.filter(status__in=UNFINISHED).exists(),
    }
    return render(request, "dashboard/hardening.html", context)


@researcher
def victim_delete(request: HttpRequest, pk: int) -> HttpResponse:
    victim = get_object_or_404(TrainedVictim.objects.defer("weights"), pk=pk)
    lost = "Its weights will be lost. Finished runs, studies and answers stay."
    victims = reverse("dashboard:victims")
    return confirm_deletion(request, victim, delete_victim, lost=lost, back=victims, then=victims)


urlpatterns = [
    path("victims/", victims, name="victims"),
    path("victims/new/", victim_new, name="victim_new"),
    path("victims/<int:pk>/hardening/", victim_hardening, name="victim_hardening"),
    path("victims/<int:pk>/delete/", victim_delete, name="victim_delete"),
]
