from django.shortcuts import render
from django.urls import path

urlpatterns = [path("api/", lambda request: render(request, "dashboard/base.html"), name="tokens")]
