from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.urls import include, path
from django.views.generic import TemplateView


def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return HttpResponse("no database", status=503, content_type="text/plain")
    return HttpResponse("ok", content_type="text/plain")


urlpatterns = [
    path("", include("annotation.urls")),
    path("admin/", include("advstudy.dashboard.urls")),
    path("api/", include("advstudy.api.urls")),
    path("health", health, name="health"),
    path("", TemplateView.as_view(template_name="front.html"), name="front"),
]
