"""A script can do all that a researcher can: each page and each command has its endpoints, or a reason for none."""

import re
from pathlib import Path

from django.core.management import get_commands

from advstudy.cli import OUR_APPS
from tests.advstudy.api.endpoints import endpoints
from tests.advstudy.world import every_url

PAGES = {
    "home": "list_runs list_jobs list_studies",
    "job": "read_job",
    "job_cancel": "cancel_job",
    "upload_texts upload_examples": "upload_file",
    "upload": "read_upload choose_columns import_upload",
    "upload_discard": "discard_upload",
    "datasets": "list_datasets",
    "dataset dataset_text": "read_dataset list_texts",
    "dataset_export": "export_texts",
    "dataset_delete": "delete_dataset",
    "victims": "list_victims read_victim read_catalogue",
    "victim_new": "train_victim",
    "victim_hardening": "read_hardening export_hardening",
    "victim_delete": "delete_victim",
    "runs": "list_runs",
    "run_new run_queries": "start_runs read_catalogue",
    "run example": "read_run list_examples",
    "run_export": "export_examples",
    "run_cancel": "cancel_run",
    "run_rename": "edit_run",
    "run_delete": "delete_run",
    "run_compare": "compare_runs export_comparison export_comparison_chart",
    "run_measure": "measure_run",
    "run_evaluate": "evaluate_run",
    "run_transfer": "start_transfer read_transfer export_transfer",
    "studies": "list_studies",
    "study_new": "create_study read_plan",
    "study_edit question_new question_edit question_remove": "edit_study",
    "study study_qr": "read_study read_plan read_progress read_links",
    "study_launch": "launch_study",
    "study_pause": "pause_study",
    "study_resume": "resume_study",
    "study_close": "close_study",
    "study_copy": "copy_study",
    "study_simulate": "simulate_study",
    "study_next_wave": "draft_next_wave",
    "study_replace_link": "replace_link",
    "study_delete": "delete_study",
    "study_invite study_invitations": "invite list_invitations",
    "study_volunteers": "list_volunteers",
    "study_exclude": "exclude_volunteers",
    "study_statuses": "erase_returned",
    "volunteer_record": "read_volunteer list_study_answers",
    "volunteer_exclude": "exclude_volunteer reinstate_volunteer",
    "volunteer_erase": "erase_volunteer",
    "results": "read_results read_survey read_charts export_chart",
    "results_examples study_item": "read_rankings list_items list_study_answers",
    "results_patterns": "read_patterns export_chart",
    "results_agreement": "read_agreement",
    "results_paper results_paragraph results_table": "read_paragraph export_table",
    "results_archive": "export_study_archive",
    "results_answers": "export_study_answers",
    "results_items": "export_items",
    "results_responses": "export_responses",
    "results_validated": "export_validated",
    "results_weights": "export_weights",
    "results_payments": "export_payments",
    "results_waves": "read_waves export_chart",
    "results_pooled_table": "export_pooled_table",
    "results_pooled_paragraph": "read_pooled_paragraph",
    "results_pooled_answers": "export_pooled_answers",
    "results_pooled_weights": "export_pooled_weights",
    "results_pooled_archive": "export_pooled_archive",
    "model_agreement": "read_model_agreement export_chart",
    "model_agreement_add": "judge_study measure_study",
    "results_judgements": "export_judgements",
}
PAGES_WITHOUT = {
    "login logout password people person person_new tokens token_revoke": "A leaked token must not open an account.",
    "study_preview": "It shows how the volunteers' pages look, and holds nothing for a script.",
}
COMMANDS = {
    "import_texts import_examples": "upload_file import_upload",
    "train": "train_victim",
    "attack": "start_runs export_examples",
    "measure": "measure_run",
    "evaluate": "evaluate_run",
    "transfer": "start_transfer export_transfer",
    "simulate": "simulate_study",
    "judge": "judge_study",
    "model_agreement": "measure_study read_model_agreement",
}
COMMANDS_WITHOUT = {
    "add_token add_user backup restore migrate demo serve worker sweeper health fetch": "For the server's owner.",
    "analyze reproduce": "They read and write files on the user's own machine, and need no server.",
}


def names(*groups):
    return sorted(name for group in groups for words in group for name in words.split())


def test_every_page_has_its_endpoints_or_a_reason():
    pages = [url.name.removeprefix("dashboard:") for url in every_url() if url.name.startswith("dashboard:")]
    assert sorted(pages) == names(PAGES, PAGES_WITHOUT)


def test_every_command_has_its_endpoints_or_a_reason():
    assert sorted(name for name, app in get_commands().items() if app in OUR_APPS) == names(COMMANDS, COMMANDS_WITHOUT)


def test_those_endpoints_exist():
    assert set(names(PAGES.values(), COMMANDS.values())) - {endpoint.name for endpoint in endpoints()} == set()


def test_the_manual_lists_every_endpoint():
    manual = (Path(__file__).parents[3] / "docs" / "api.md").read_text()
    listed = set()
    for row in re.findall(r"^\| .* \|$", manual.partition("## Endpoints")[2].partition("\n## ")[0], re.MULTILINE):
        method, above = "", ""
        for verb, path in re.findall(r"`(GET |POST |PATCH |DELETE )?([\w./]+)`", row):
            method = verb.strip() or method
            listed |= {(method, path), (method, f"{above}/{path}")}  # a short path goes on from the last id
            above = match[0] if (match := re.match(r"\w+/ID", path)) else above
    routes = {(each.method, each.route.format(id="ID", name="NAME", extension="EXT")) for each in endpoints()}
    assert routes - listed == set()
