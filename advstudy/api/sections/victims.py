from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from advstudy.api.endpoints import Call, Section
from advstudy.api.inputs import LARGEST_NUMBER, reference
from advstudy.api.outputs import Record, Shaped
from advstudy.api.paging import PageQuery, page_of, paginate
from advstudy.api.sections.jobs import JobSerializer
from attacks.models import Dataset, Job, TrainedVictim
from attacks.services import victims

api = Section("Victims")


class VictimSerializer(Record):
    labels = Shaped(list[str])

    class Meta:
        model = TrainedVictim
        fields = ("name", "trained_on", "labels", "accuracy", "created_at")


class TrainingSerializer(serializers.Serializer):
    dataset = reference(Dataset.objects.ready())
    name = serializers.CharField(help_text="Letters, digits and hyphens, as in news-cnn.")
    vectors = serializers.CharField(required=False, help_text="From the catalogue. Random ones if left out.")
    seed = serializers.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER)


@api.get("victims", query=PageQuery, returns=page_of(VictimSerializer))
def list_victims(call: Call) -> dict[str, Any]:
    """List the victims that were trained here.

    The catalogue names every victim that can be attacked.
    """
    return paginate(call, TrainedVictim.objects.defer("weights"))


@api.post(
    "victims", body=TrainingSerializer, example={"dataset": 1, "name": "news-cnn"}, returns=JobSerializer, status=202
)
def train_victim(call: Call) -> Job:
    """Train a CNN on a data set."""
    return victims.start_training(**call.body)


@api.get("victims/<slug:name>", returns=VictimSerializer)
def read_victim(call: Call, name: str) -> TrainedVictim:
    """Read a trained victim's classes and accuracy."""
    return get_object_or_404(TrainedVictim.objects.defer("weights"), name=name)


@api.delete("victims/<slug:name>")
def delete_victim(call: Call, name: str) -> None:
    """Delete a trained victim."""
    victims.delete_victim(read_victim(call, name))
