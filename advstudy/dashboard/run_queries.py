"""The most queries that the attack form, as it is filled in so far, would make."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from advstudy.dashboard.access import researcher
from attacks.engine.options import LARGEST
from attacks.models import Dataset, Run
from attacks.services import catalogue


class RunSizeForm(forms.Form):
    dataset = forms.ModelChoiceField(Dataset.objects.ready())
    texts_of = forms.ModelChoiceField(Run.objects.visible(), required=False)
    victim = forms.CharField()
    count = forms.IntegerField(required=False, min_value=1)
    query_budget = forms.IntegerField(required=False, min_value=1, max_value=LARGEST)


@researcher
def run_queries(request: HttpRequest) -> HttpResponse:
    form, methods = RunSizeForm(request.GET), len(request.GET.getlist("methods"))
    if not (form.is_valid() and methods):
        return HttpResponse()  # the form says what is wrong when it is sent
    chosen = form.cleaned_data
    available = (chosen["texts_of"] or chosen["dataset"]).size
    texts = min(chosen["count"] or available, available)
    budget = chosen["query_budget"] or catalogue.query_budgets().get(chosen["victim"], 0)
    context = {"methods": methods, "texts": texts, "budget": budget, "most": methods * texts * budget}
    return render(request, "dashboard/parts/most_queries.html", context)
