from django.urls import path

from annotation.views import entry, review, steps

app_name = "volunteer"
urlpatterns = [
    path("v/<slug:token>/", steps.step, name="step"),
    path("v/<slug:token>/leave/", steps.leave, name="leave"),
    path("v/<slug:token>/answers/", review.review, name="review"),
    path("s/<slug:token>/", entry.by_link, name="study"),
    path("i/<slug:token>/", entry.by_invitation, name="invitation"),
]
