"""Getting a study's verdicts for a web request, without applying the rules in the web process."""

import subprocess
import sys
import time

from django.utils import timezone

from experiments.models.job import JobState
from experiments.models.study import Study
from experiments.operations.jobs.sweeping import SILENT_FOR
from experiments.operations.refusals import Refusal

POLL_SECONDS = 0.1
SECONDS_FOR_A_WORKER = 5
SCRIPT = """
import sys
from annotation_site.startup import configure
configure()
from experiments.models.study import Study
from experiments.operations.validation.verdicts import validate_if_due
validate_if_due(Study.objects.get(pk=sys.argv[1]))
"""


def wait_for_verdicts(study: Study) -> None:
    """Wait until the changes so far are validated. If no worker starts on that, run a subprocess."""
    is_judged = Study.objects.filter(pk=study.pk, changes_validated__gte=study.changes_to_validate)
    running = study.jobs.filter(kind="validation", state=JobState.RUNNING)
    deadline = time.monotonic() + SECONDS_FOR_A_WORKER
    while not is_judged.exists():
        if running.filter(heartbeat_at__gt=timezone.now() - SILENT_FOR).exists():
            deadline = time.monotonic() + SECONDS_FOR_A_WORKER
        elif time.monotonic() > deadline:
            if subprocess.run([sys.executable, "-P", "-c", SCRIPT, str(study.pk)]).returncode:
                raise Refusal(
                    "unjudged", "The exclusion rules could not be applied. The server's log says why."
                )
            return
        time.sleep(POLL_SECONDS)
