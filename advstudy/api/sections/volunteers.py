from typing import Any

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from rest_framework import serializers

from advstudy.accounts.roles import Role
from advstudy.api.endpoints import Call, Section
from advstudy.api.outputs import ROW_FILES, Record, Shaped, list_of
from advstudy.api.paging import PageQuery, page_of, paginate
from advstudy.api.sections.studies import launched_study, read_study
from advstudy.downloads import study_file
from annotation.models import Exclusion, Invitation, Progress, Study, Volunteer
from annotation.reports.payments import payment_rows
from annotation.services import exclusions, studies
from annotation.services.exits import Ending
from annotation.views.links import public_link

api = Section("Volunteers")


class ExclusionSerializer(Record):
    class Meta:
        model = Exclusion
        fields = ("excluded", "reason", "by", "at")


class VolunteerSerializer(Record):
    rater = serializers.CharField(source="pseudonym", help_text="As in the answers.")
    simulated = serializers.BooleanField(source="study.simulated")
    flags = Shaped(list[str], help_text="speeding, straight-lining. A flag never excludes anyone.")
    exclusions = ExclusionSerializer(many=True)

    class Meta:
        model = Volunteer
        fields = (
            *("id", "study", "simulated", "rater", "progress", "position", "length", "consented_at", "seen_at"),
            *("failed_instructed", "failed_identical", "flags", "excluded", "exclusions"),
        )


class VolunteerQuery(PageQuery):
    progress = serializers.ChoiceField(Progress.values, required=False)
    excluded = serializers.BooleanField(required=False)


class ReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(help_text="For the log.")


class InvitationSerializer(Record):
    link = serializers.SerializerMethodField()

    class Meta:
        model = Invitation
        fields = ("id", "link", "used")

    def get_link(self, invitation: Invitation) -> str:
        return public_link(self.context["request"], reverse("volunteer:invitation", args=[invitation.token]))


class InviteSerializer(serializers.Serializer):
    count = serializers.IntegerField(help_text=f"From 1 to {studies.MOST_INVITATIONS_AT_ONCE:,}.")


class PaymentSerializer(serializers.Serializer):
    panel_id = serializers.CharField()
    rater = serializers.CharField()
    outcome = serializers.ChoiceField([outcome.value for outcome in Ending])
    failed_instructed_checks = serializers.IntegerField()
    started_at = serializers.DateTimeField()
    last_seen_at = serializers.DateTimeField()


@api.get("studies/<int:pk>/volunteers", query=VolunteerQuery, returns=page_of(VolunteerSerializer))
def list_volunteers(call: Call, pk: int) -> dict[str, Any]:
    """List a study's volunteers, by pseudonym."""
    chosen = read_study(call, pk).volunteers.filter(**call.given("progress", "excluded"))
    return paginate(call, chosen.prefetch_related("exclusions"))


@api.get("volunteers/<int:pk>", returns=VolunteerSerializer)
def read_volunteer(call: Call, pk: int) -> Volunteer:
    """Read one volunteer's record."""
    return get_object_or_404(Volunteer.objects.select_related("study"), pk=pk, study__in=Study.objects.all())


@api.post("volunteers/<int:pk>/exclude", body=ReasonSerializer, returns=VolunteerSerializer)
def exclude_volunteer(call: Call, pk: int) -> Volunteer:
    """Leave a volunteer's answers out of the results, and offer their places again."""
    exclusions.exclude(read_volunteer(call, pk), by=call.token.user.username, **call.body)
    return read_volunteer(call, pk)


@api.post("volunteers/<int:pk>/reinstate", body=ReasonSerializer, returns=VolunteerSerializer)
def reinstate_volunteer(call: Call, pk: int) -> Volunteer:
    """Count an excluded volunteer's answers again."""
    exclusions.reinstate(read_volunteer(call, pk), by=call.token.user.username, **call.body)
    return read_volunteer(call, pk)


@api.get("studies/<int:pk>/invitations", role=Role.RESEARCHER, query=PageQuery, returns=page_of(InvitationSerializer))
def list_invitations(call: Call, pk: int) -> dict[str, Any]:
    """List a study's single-use links."""
    return paginate(call, read_study(call, pk).invitations.all())


@api.post("studies/<int:pk>/invitations", body=InviteSerializer, returns=list_of(InvitationSerializer), status=201)
def invite(call: Call, pk: int) -> dict[str, Any]:
    """Make single-use links, for a study entered by invitation."""
    return {"results": studies.invite(read_study(call, pk), **call.body)}


@api.get(
    "studies/<int:pk>/payments.<slug:extension>",
    role=Role.RESEARCHER,
    files=ROW_FILES,
    returns=PaymentSerializer,
    conflicts=True,
)
def export_payments(call: Call, pk: int, extension: str) -> StreamingHttpResponse:
    """Download whom to pay. Nothing else holds panel ids."""
    study = launched_study(pk)
    return study_file(study, "payments", payment_rows(study).export(extension))
