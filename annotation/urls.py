app_name = "volunteer"
urlpatterns: list = []
