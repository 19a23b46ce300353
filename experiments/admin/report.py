"""To be written."""

urlpatterns: list = []
