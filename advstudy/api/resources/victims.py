from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import DestroyModelMixin, ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from advstudy.api.base import ReadOnlySerializer, StrictViewSet
from advstudy.api.inputs import reference
from advstudy.api.resources.jobs import JobSerializer, accepted
from advstudy.api.resources.run_options import option_field
from advstudy.api.schema import ROWS, example_body
from advstudy.downloads import paper_table_file
from annotation.models import Study
from annotation.reports.exports import validated_variants
from attacks.engine.recipes import SEED
from attacks.models import Dataset, Hardening, Run, TrainedVictim
from attacks.services import victims
from attacks.services.defence import DefenceReport, defence_report, defence_table
from attacks.services.paper_tables import PAPER_FORMATS


class VictimSerializer(ReadOnlySerializer):
    labels = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = TrainedVictim
        fields = ("name", "trained_on", "labels", "accuracy", "created_at")


class TrainingSerializer(serializers.Serializer):
    dataset = reference(Dataset.objects.ready())
    name = serializers.CharField(help_text="Letters, digits and hyphens, as in news-cnn.")
    vectors = serializers.CharField(required=False, help_text="From the catalogue. Random ones if left out.")
    epochs = serializers.IntegerField(required=False, min_value=1, max_value=100, help_text="Passes over the texts.")
    seed = option_field("seed", SEED)
    harden_from_run = reference(Run.objects.visible(), required=False, help_text="Harden it on this run's successes.")
    harden_from_study = reference(
        Study.objects.all(), required=False, help_text="Harden it on this study's validated examples."
    )

    def get_fields(self) -> dict[str, serializers.Field]:
        options = {name: option_field(name, option) for name, option in victims.HARDENING_OPTIONS.items()}
        return super().get_fields() | options


@extend_schema(tags=["Victims"])
class VictimViewSet(ListModelMixin, RetrieveModelMixin, DestroyModelMixin, StrictViewSet):
    """These are the victims that were trained here. The catalogue names every victim that can be attacked."""

    queryset = TrainedVictim.objects.defer("weights")
    serializer_class = VictimSerializer
    body_serializers = {"create": TrainingSerializer}
    lookup_field, lookup_value_converter = "name", "slug"

    @extend_schema("train_victim", responses={202: JobSerializer}, examples=example_body(dataset=1, name="news-cnn"))
    def create(self, request: Request) -> Response:
        """Train a CNN on a data set, or harden one."""
        study = self.body.pop("harden_from_study", None)
        return accepted(victims.start_training(**self.body, variants=study and validated_variants(study)))

    @extend_schema(responses=DefenceReport)
    @action(detail=True)
    def hardening(self, request: Request, name: str) -> Response:
        """Read a hardened victim's accuracy and the success of fresh attacks, before and after."""
        return Response(defence_report(get_object_or_404(Hardening, victim=self.get_object())))

    @extend_schema("export_hardening", responses={200: ROWS})
    @action(detail=True, url_path="hardening.<slug:extension>", formats=PAPER_FORMATS)
    def hardening_file(self, request: Request, name: str, extension: str) -> StreamingHttpResponse:
        """Download the table of before and after: as LaTeX, or with a row for each figure."""
        report = defence_report(get_object_or_404(Hardening, victim=self.get_object()))
        return paper_table_file(defence_table(report), f"{name} hardening", extension)

    def perform_destroy(self, instance: TrainedVictim) -> None:
        victims.delete_victim(instance)
