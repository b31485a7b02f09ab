"""Setting studies up and running them. Their results have a package of their own."""

from django.urls import include, path

from advstudy.dashboard.studies import actions, editing, overview, preview, questions, volunteers, waves

study_pages = [
    path("", overview.study, name="study"),
    path("qr.svg", overview.qr_code, name="study_qr"),
    path("edit/", editing.edit, name="study_edit"),
    path("questions/new/", questions.edit, name="question_new"),
    path("questions/<slug:key>/", questions.edit, name="question_edit"),
    path("questions/<slug:key>/remove/", questions.remove, name="question_remove"),
    path("preview/", preview.preview, name="study_preview"),
    path("launch/", actions.launch, name="study_launch"),
    path("pause/", actions.pause, name="study_pause"),
    path("resume/", actions.resume, name="study_resume"),
    path("close/", actions.close, name="study_close"),
    path("next-wave/", waves.next_wave, name="study_next_wave"),
    path("copy/", actions.copy, name="study_copy"),
    path("simulate/", actions.simulate, name="study_simulate"),
    path("delete/", actions.delete, name="study_delete"),
    path("volunteers/", volunteers.volunteers, name="study_volunteers"),
    path("volunteers/exclude/", volunteers.exclude_ticked, name="study_exclude"),
    path("volunteers/statuses/", volunteers.read_statuses, name="study_statuses"),
    path("replace-link/", actions.replace_link, name="study_replace_link"),
    path("invite/", volunteers.invite, name="study_invite"),
    path("invitations.csv", volunteers.invitations, name="study_invitations"),
]
urlpatterns = [
    path("studies/", overview.studies, name="studies"),
    path("studies/new/", editing.new, name="study_new"),
    path("studies/<int:pk>/", include(study_pages)),
    path("studies/volunteers/<int:pk>/exclude/", volunteers.exclude, name="volunteer_exclude"),
    path("studies/volunteers/<int:pk>/erase/", volunteers.erase, name="volunteer_erase"),
]
