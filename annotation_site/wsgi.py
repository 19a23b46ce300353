"""The web application."""

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from annotation_site.processes import exit_with_parent
from annotation_site.startup import configure

exit_with_parent()
configure()
application = get_wsgi_application()

from annotation_site.celery import wake_workers_from_here  # noqa: E402
from experiments.operations.failed_writes import prepare_mark  # noqa: E402

prepare_mark()
wake_workers_from_here()
# Importing the views now spares the first participant the wait.
get_resolver().url_patterns  # noqa: B018
