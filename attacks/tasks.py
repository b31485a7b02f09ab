from celery import shared_task

from attacks.services import jobs


@shared_task(name="attacks.work")
def work(job_id: int) -> None:
    jobs.work(job_id)
