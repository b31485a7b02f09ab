from django.db import models


class TrainedVictim(models.Model):
    """A CNN trained here. Its weights are in the database, so workers need no shared disk."""

    name = models.SlugField(
        max_length=100, unique=True, error_messages={"unique": "There is already a victim with this name."}
    )
    trained_on = models.CharField(max_length=100)
    labels = models.JSONField(default=list)
    accuracy = models.FloatField(help_text="On the texts held out from training.")
    weights = models.BinaryField(help_text="In safetensors format.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name
