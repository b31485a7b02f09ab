from celery import Celery

app = Celery("advstudy", include=["attacks.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
