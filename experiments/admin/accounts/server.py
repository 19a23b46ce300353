"""The server's health and its latest backup, for superusers."""

from django.http import FileResponse, HttpRequest, HttpResponse
from django.urls import path

from experiments.admin.accounts.users import superuser_view
from experiments.admin.pages import show
from experiments.operations.accounts.lookup_and_log import log_event
from experiments.operations.monitoring.doctor import examine
from experiments.operations.monitoring.last_backup import last_backup
from experiments.operations.refusals import Refusal


@superuser_view()
def server(request: HttpRequest) -> HttpResponse:
    backup = last_backup()
    backup = backup if backup and backup.is_readable else None
    return show(request, "accounts/server", "This server", findings=examine(), backup=backup)


@superuser_view("POST")
def download_backup(request: HttpRequest) -> FileResponse:
    if not ((backup := last_backup()) and backup.is_readable):
        raise Refusal("no_backup", "There is no backup on this server. Take one with `florp backup`.")
    log_event(f"Downloaded the backup {backup.path.name}.", request.user.get_username())
    return FileResponse(backup.path.open("rb"), as_attachment=True)


urlpatterns = [
    path("server/", server, name="server"),
    path("server/backup/", download_backup, name="download-backup"),
]
