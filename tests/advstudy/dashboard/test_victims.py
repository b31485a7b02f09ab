from django.urls import reverse

from attacks.models import TrainedVictim
from attacks.services.runs import start_runs


def test_a_victim_is_trained_as_a_job_and_cannot_be_deleted_while_under_attack(researcher, dataset, work_jobs):
    job_page = researcher.post(reverse("dashboard:victim_new"), {"dataset": dataset.pk, "name": "mine"}).url
    assert "Waiting" in researcher.get(job_page).text
    work_jobs()
    assert "trained on reviews" in researcher.get(job_page, follow=True).text

    start_runs(dataset=dataset, methods=["greedy"], victim="mine")
    delete = reverse("dashboard:victim_delete", args=[TrainedVictim.objects.get().pk])
    assert "still attacking" in researcher.post(delete, follow=True).text
    work_jobs()
    researcher.post(delete)
    assert not TrainedVictim.objects.exists()


def test_vectors_must_be_registered_on_the_server(researcher, dataset):
    form = {"dataset": dataset.pk, "name": "mine", "vectors": "vectors.txt"}
    assert "vectors" in researcher.post(reverse("dashboard:victim_new"), form).context["form"].errors
