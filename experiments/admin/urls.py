"""The admin's routes. Each area's module lists its own."""

from importlib import import_module

AREAS = (
    "running.study_list",
    "editor.views",
    "editor.from_corpus",
    "running.dashboard",
    "running.archiving_and_deleting",
    "running.people",
    "running.payment",
    "running.coding",
    "running.annotation",
    "running.language_models",
    "results.views",
    "results.report",
    "editor.next_study",
    "accounts.team",
    "accounts.own_account",
    "accounts.signing_in",
    "accounts.accepting_invitation",
    "accounts.log",
    "accounts.users",
)

urlpatterns = [route for area in AREAS for route in import_module(f"experiments.admin.{area}").urlpatterns]
