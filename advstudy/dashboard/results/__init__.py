"""A study's results, and the comparison of runs."""

from django.urls import include, path

from advstudy.dashboard.results import (
    agreement,
    downloads,
    examples,
    model_agreement,
    overview,
    runs,
    volunteers,
    waves,
)

study_pages = [
    path("", overview.results, name="results"),
    path("examples/", examples.examples, name="results_examples"),
    path("patterns/", examples.patterns, name="results_patterns"),
    path("agreement/", agreement.agreement, name="results_agreement"),
    path("models/", model_agreement.model_agreement, name="model_agreement"),
    path("models/add/", model_agreement.add, name="model_agreement_add"),
    path("judgements.<slug:extension>", model_agreement.judgements, name="results_judgements"),
    path("waves/", waves.waves, name="results_waves"),
    path("waves/table.<slug:extension>", waves.table, name="results_pooled_table"),
    path("waves/methods.txt", waves.paragraph, name="results_pooled_paragraph"),
    path("waves/answers.<slug:extension>", waves.answers, name="results_pooled_answers"),
    path("waves/weights.<slug:extension>", waves.weights, name="results_pooled_weights"),
    path("waves/archive.zip", waves.archive, name="results_pooled_archive"),
    path("paper/", downloads.paper, name="results_paper"),
    path("methods.txt", downloads.paragraph, name="results_paragraph"),
    path("table.<slug:extension>", downloads.table, name="results_table"),
    path("archive.zip", downloads.archive, name="results_archive"),
    path("payments.csv", downloads.payments, name="results_payments"),
    path("answers/", downloads.answers, name="results_answers"),
    path("weights.<slug:extension>", downloads.rows, {"name": "weights"}, name="results_weights"),
    path("items.<slug:extension>", downloads.rows, {"name": "items"}, name="results_items"),
    path("responses.<slug:extension>", downloads.rows, {"name": "responses"}, name="results_responses"),
    path("validated.<slug:extension>", downloads.rows, {"name": "validated"}, name="results_validated"),
]
urlpatterns = [
    path("studies/<int:pk>/results/", include(study_pages)),
    path("studies/items/<int:pk>/", examples.item, name="study_item"),
    path("studies/volunteers/<int:pk>/", volunteers.record, name="volunteer_record"),
    path("runs/compare/", runs.run_compare, name="run_compare"),
]
