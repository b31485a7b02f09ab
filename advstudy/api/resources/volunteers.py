from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.parsers import BaseParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from advstudy.api.access import ResearchersOnly
from advstudy.api.base import ReadOnlySerializer, StrictViewSet
from advstudy.api.inputs import LARGEST_ID
from advstudy.api.schema import example_body
from annotation.models import Exclusion, Invitation, Study, Volunteer
from annotation.services import erasure, exclusions, panel_statuses, studies
from annotation.views.links import invitation_link


class ExclusionSerializer(ReadOnlySerializer):
    class Meta:
        model = Exclusion
        fields = ("excluded", "reason", "by", "at")


class VolunteerSerializer(ReadOnlySerializer):
    rater = serializers.CharField(source="pseudonym", help_text="As in the answers.")
    simulated = serializers.BooleanField(source="study.simulated")
    flags = serializers.ListField(child=serializers.CharField(), help_text="speeding, straight-lining. None excludes.")
    exclusions = ExclusionSerializer(many=True)

    class Meta:
        model = Volunteer
        fields = (
            *("id", "study", "simulated", "rater", "progress", "position", "length", "consented_at", "seen_at"),
            *("failed_instructed", "failed_identical", "flags", "excluded", "exclusions"),
        )


class ReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(help_text="For the log.")


class ManyExclusionsSerializer(ReasonSerializer):
    volunteers = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID),
        help_text=f"Up to {exclusions.MOST_AT_ONCE} ids.",
    )


class StatusesSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="Prolific's export, with each participant id and status.")


class ChangedVolunteersSerializer(serializers.Serializer):
    results = VolunteerSerializer(many=True)


class InvitationSerializer(ReadOnlySerializer):
    used = serializers.BooleanField()
    link = serializers.SerializerMethodField()

    class Meta:
        model = Invitation
        fields = ("id", "link", "used", "name")

    def get_link(self, invitation: Invitation) -> str:
        return invitation_link(self.context["request"], invitation.token)


class InviteSerializer(serializers.Serializer):
    count = serializers.IntegerField(help_text=f"From 1 to {studies.MOST_INVITATIONS_AT_ONCE:,}.")


@extend_schema(tags=["Volunteers"])
@extend_schema_view(list=extend_schema("list_volunteers", summary="List a study's volunteers, by pseudonym"))
class StudyVolunteerViewSet(ListModelMixin, StrictViewSet):
    queryset = Volunteer.objects.all()
    serializer_class = VolunteerSerializer
    filterset_fields = ("progress", "excluded")
    body_serializers = {"exclude": ManyExclusionsSerializer, "statuses": StatusesSerializer}

    def get_parsers(self) -> list[BaseParser]:
        return [MultiPartParser()] if self.action_map.get("post") == "statuses" else super().get_parsers()

    def get_queryset(self) -> QuerySet[Volunteer]:
        return get_object_or_404(Study, pk=self.kwargs["pk"]).volunteers.prefetch_related("exclusions")

    @extend_schema("exclude_volunteers", examples=example_body(volunteers=[1, 2], reason="Came by a leaked link"))
    @action(detail=False, methods=["post"], serializer_class=ChangedVolunteersSerializer)
    def exclude(self, request: Request, pk: int) -> Response:
        """Exclude several volunteers for one reason."""
        study = get_object_or_404(Study, pk=pk)
        return self.respond({"results": exclusions.exclude_many(study, by=request.user.username, **self.body)})

    @extend_schema("erase_returned")
    @action(detail=False, methods=["post"], serializer_class=ChangedVolunteersSerializer)
    def statuses(self, request: Request, pk: int) -> Response:
        """Read Prolific's export of statuses, and erase those who returned their submissions.

        The reply lists those who were erased just now.
        """
        return self.respond({"results": panel_statuses.erase_returned(get_object_or_404(Study, pk=pk), **self.body)})


@extend_schema(tags=["Volunteers"])
class VolunteerViewSet(RetrieveModelMixin, StrictViewSet):
    queryset = Volunteer.objects.select_related("study").filter(study__in=Study.objects.all())
    serializer_class = VolunteerSerializer
    body_serializers = {"exclude": ReasonSerializer, "reinstate": ReasonSerializer}

    @action(detail=True, methods=["post"])
    def exclude(self, request: Request, pk: int) -> Response:
        """Leave a volunteer's answers out of the results, and offer their places again."""
        exclusions.exclude(self.get_object(), by=request.user.username, **self.body)
        return self.respond(self.get_object())

    @action(detail=True, methods=["post"])
    def reinstate(self, request: Request, pk: int) -> Response:
        """Count an excluded volunteer's answers again."""
        exclusions.reinstate(self.get_object(), by=request.user.username, **self.body)
        return self.respond(self.get_object())

    @action(detail=True, methods=["post"])
    def erase(self, request: Request, pk: int) -> Response:
        """Erase a volunteer's answers for good, at their request, as if they had withdrawn."""
        erasure.withdraw(volunteer := self.get_object())
        return self.respond(volunteer)


@extend_schema(tags=["Volunteers"])
class InvitationViewSet(ListModelMixin, StrictViewSet):
    serializer_class = InvitationSerializer
    permission_classes = [ResearchersOnly]
    body_serializers = {"create": InviteSerializer}

    def get_queryset(self) -> QuerySet[Invitation]:
        return get_object_or_404(Study, pk=self.kwargs["pk"]).invitations.all()

    @extend_schema(
        "invite", responses=inline_serializer("InvitationList", {"results": InvitationSerializer(many=True)})
    )
    def create(self, request: Request, pk: int) -> Response:
        """Make single-use links, for a study entered by invitation."""
        invitations = studies.invite(get_object_or_404(Study, pk=pk), **self.body)
        return Response({"results": self.get_serializer(invitations, many=True).data}, 201)
