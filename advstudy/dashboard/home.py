from django.shortcuts import render
from django.urls import path


def stub(request, pk=None):
    return render(request, "dashboard/base.html")


urlpatterns = [
    path("", stub, name="home"),
    path("jobs/<int:pk>/", stub, name="job"),
    path("texts/", stub, name="datasets"),
    path("texts/<int:pk>/", stub, name="dataset"),
    path("victims/", stub, name="victims"),
    path("runs/", stub, name="runs"),
    path("runs/new/", stub, name="run_new"),
    path("runs/<int:pk>/", stub, name="run"),
    path("runs/examples/<int:pk>/", stub, name="example"),
    path("api/", stub, name="tokens"),
    path("studies/", stub, name="studies"),
]
