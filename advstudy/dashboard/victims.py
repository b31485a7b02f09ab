from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from advstudy.dashboard.access import reader, researcher
from advstudy.dashboard.forms import errors_into
from advstudy.dashboard.pages import confirm_deletion
from attacks.models import Dataset, TrainedVictim
from attacks.services import catalogue
from attacks.services.victims import delete_victim, start_training


class TrainingForm(forms.Form):
    dataset = forms.ModelChoiceField(Dataset.objects.ready(), label="Texts", empty_label=None)
    name = forms.CharField(help_text="Letters, digits and hyphens, as in news-cnn.")
    vectors = forms.ChoiceField(
        choices=lambda: [("", "None: start from random ones"), *((name, name) for name in catalogue.vectors())],
        label="Starting word vectors",
        required=False,
        help_text="They raise accuracy on small data sets. Whoever runs the server offers them in ADVSTUDY_VECTORS.",
    )


@reader
def victims(request: HttpRequest) -> HttpResponse:
    trained = TrainedVictim.objects.defer("weights")
    context = {"bundled": catalogue.BUNDLED_VICTIM, "trained": trained, "registered": catalogue.registered_victims()}
    return render(request, "dashboard/victims.html", context)


@researcher
def victim_new(request: HttpRequest) -> HttpResponse:
    form = TrainingForm(request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        with errors_into(form):
            return redirect("dashboard:job", start_training(**form.cleaned_data).pk)
    return render(request, "dashboard/victim_new.html", {"form": form, "title": "Train a victim", "submit": "Train"})


@researcher
def victim_delete(request: HttpRequest, pk: int) -> HttpResponse:
    victim = get_object_or_404(TrainedVictim.objects.defer("weights"), pk=pk)
    lost = "Its weights will be lost. Finished runs, studies and answers stay."
    victims = reverse("dashboard:victims")
    return confirm_deletion(request, victim, delete_victim, lost=lost, back=victims, then=victims)


urlpatterns = [
    path("victims/", victims, name="victims"),
    path("victims/new/", victim_new, name="victim_new"),
    path("victims/<int:pk>/delete/", victim_delete, name="victim_delete"),
]
