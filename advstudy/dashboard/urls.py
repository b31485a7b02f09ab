from django.urls import include, path

app_name = "dashboard"
SECTIONS = ["datasets", "uploads", "downloads", "victims", "runs", "studies", "results", "tokens", "people", "home"]
urlpatterns = [path("", include(f"advstudy.dashboard.{section}")) for section in SECTIONS]
