from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import DestroyModelMixin, ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from advstudy.api.base import ReadOnlySerializer, StrictViewSet
from advstudy.api.inputs import reference
from advstudy.api.resources.jobs import JobSerializer, accepted
from advstudy.api.resources.run_options import option_field
from advstudy.api.schema import example_body
from attacks.engine.recipes import SEED
from attacks.models import Dataset, TrainedVictim
from attacks.services import victims


class VictimSerializer(ReadOnlySerializer):
    labels = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = TrainedVictim
        fields = ("name", "trained_on", "labels", "accuracy", "created_at")


class TrainingSerializer(serializers.Serializer):
    dataset = reference(Dataset.objects.ready())
    name = serializers.CharField(help_text="Letters, digits and hyphens, as in news-cnn.")
    vectors = serializers.CharField(required=False, help_text="From the catalogue. Random ones if left out.")
    seed = option_field("seed", SEED)


@extend_schema(tags=["Victims"])
class VictimViewSet(ListModelMixin, RetrieveModelMixin, DestroyModelMixin, StrictViewSet):
    """These are the victims that were trained here. The catalogue names every victim that can be attacked."""

    queryset = TrainedVictim.objects.defer("weights")
    serializer_class = VictimSerializer
    body_serializers = {"create": TrainingSerializer}
    lookup_field, lookup_value_converter = "name", "slug"

    @extend_schema("train_victim", responses={202: JobSerializer}, examples=example_body(dataset=1, name="news-cnn"))
    def create(self, request: Request) -> Response:
        """Train a CNN on a data set."""
        return accepted(victims.start_training(**self.body))

    def perform_destroy(self, instance: TrainedVictim) -> None:
        victims.delete_victim(instance)
