"""Who may use each URL. test_access.py fails for a URL that is not here."""

from typing import NamedTuple

VISITORS = ANONYMOUS, VOLUNTEER, READER, RESEARCHER, ADMINISTRATOR = range(5)


class Rule(NamedTuple):
    looks: int  # the least visitor who may GET
    changes: int  # and the least who may change anything


def _each(rule, namespace, names):
    return {namespace + name: rule for name in names.split()}


RULES = {
    **_each(Rule(ANONYMOUS, ADMINISTRATOR), "", "front health api:schema api:docs"),
    **_each(Rule(ANONYMOUS, ANONYMOUS), "dashboard:", "login logout"),
    # The token in the address is the credential.
    **_each(Rule(ANONYMOUS, ANONYMOUS), "volunteer:", "study invitation step leave review"),
    # One's own account.
    **_each(Rule(READER, READER), "dashboard:", "password tokens token_revoke"),
    **_each(
        Rule(READER, RESEARCHER),
        "dashboard:",
        """
        home job datasets dataset dataset_text dataset_export victims runs run run_export run_compare example
        run_transfer victim_hardening
        studies study study_preview study_volunteers study_item volunteer_record
        results results_examples results_patterns results_paper results_paragraph results_table results_archive
        results_answers results_items results_validated results_responses results_agreement
        model_agreement results_judgements
        results_waves results_pooled_table results_pooled_answers results_weights results_pooled_weights
        results_pooled_paragraph results_pooled_archive
        """,
    ),
    **_each(
        Rule(RESEARCHER, RESEARCHER),
        "dashboard:",
        """
        job_cancel dataset_delete upload_texts upload_examples upload upload_discard victim_new victim_delete
        run_new run_queries run_cancel run_rename run_delete run_measure run_evaluate
        study_new study_edit study_launch study_pause study_resume study_close study_copy study_simulate study_delete
        question_new question_edit question_remove study_next_wave
        study_qr study_invite study_invitations volunteer_exclude results_payments
        study_replace_link study_exclude study_statuses volunteer_erase model_agreement_add
        """,
    ),
    **_each(Rule(ADMINISTRATOR, ADMINISTRATOR), "dashboard:", "people person_new person"),
    **_each(
        Rule(READER, RESEARCHER),
        "api:",
        """
        start-me start-catalogue job-list job-detail dataset-list dataset-detail text-list text-export
        victim-list victim-detail run-list run-detail example-list example-export
        victim-hardening evaluation-compare evaluation-transfer-table evaluation-transfer-file
        victim-hardening-file evaluation-compare-file
        study-list study-detail study-plan study-progress study_volunteer-list volunteer-detail
        study_answer-list study_answer-export answer-list answer-export item-list item-export
        result-results result-validated result-table result-paragraph result-archive
        result-survey result-responses result-agreement wave-waves wave-pooled-table wave-pooled-answers
        wave-pooled-paragraph wave-pooled-archive
        model-model-agreement model-judgements
        result-weights wave-pooled-weights pattern-patterns pattern-rankings chart-charts chart-chart evaluation-chart
        """,
    ),
    **_each(
        Rule(RESEARCHER, RESEARCHER),
        "api:",
        """
        upload-list upload-detail upload-import job-cancel run-cancel evaluation-measure evaluation-evaluate
        study-copy study-simulate study-launch study-pause study-resume study-close wave-next-wave
        study-links invitation-list result-payments volunteer-exclude volunteer-reinstate
        study-replace-link study_volunteer-exclude study_volunteer-statuses volunteer-erase model-judge model-measure
        """,
    ),
}
