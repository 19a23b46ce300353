from django.conf import settings
from django.core.cache import close_caches
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import reset_queries
from django.urls import get_resolver

from annotation_site.processes import exit_with_parent
from annotation_site.startup import configure

exit_with_parent()
configure()
application = get_wsgi_application()

from annotation_site.restore_lock import mark_in_use  # noqa: E402
from annotation_site.verdicts import wait_for_verdicts  # noqa: E402
from experiments.operations.monitoring.failed_writes import prepare_mark  # noqa: E402
from experiments.operations.validation import verdicts  # noqa: E402

mark_in_use()
verdicts.judge_elsewhere = wait_for_verdicts
prepare_mark()
if settings.REDIS_URL:
    from annotation_site.celery import wake_workers_from_here

    wake_workers_from_here()
# Florp logs no queries and uses no cache, so a request need not clear either.
request_started.disconnect(reset_queries)
request_finished.disconnect(close_caches)
# Importing the views now spares the first participant the wait.
get_resolver().url_patterns  # noqa: B018
