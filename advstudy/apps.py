from importlib import import_module

from django.apps import AppConfig


class AdvstudyConfig(AppConfig):
    name = "advstudy"

    def ready(self) -> None:
        import_module("advstudy.celery")  # services publish through the default Celery app
