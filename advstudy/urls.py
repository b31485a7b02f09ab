from django.urls import include, path
from django.views.generic import TemplateView

from advstudy.views import bad_request, health, server_error

handler400, handler500 = bad_request, server_error

urlpatterns = [
    path("", include("annotation.urls")),
    path("admin/", include("advstudy.dashboard.urls")),
    path("api/", include("advstudy.api.urls")),
    path("health", health, name="health"),
    path("", TemplateView.as_view(template_name="front.html"), name="front"),
]
