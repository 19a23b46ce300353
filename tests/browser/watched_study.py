"""A study in mid-course, set up in the server's shell, since Django cannot query beside Playwright."""

import json
from datetime import timedelta

import httpx
from django.contrib.auth.models import Permission, User
from django.db.models import F
from django.utils import timezone

from annotation_site.sign_in_links import sign_in_path
from experiments.models.job import saying
from experiments.operations.studies.publishing import load
from experiments.operations.validation.verdicts import decide
from experiments.spec.build.design import read_design
from tests.studies import CONSENT, ITEMS, MAIN, Person, write_study

SCRIPT = "<img src=x onerror=alert(1)>"


def set_up(folder, url):
    """Prints the sign-in paths of a newcomer and of the owner."""
    newcomer, owner = (User.objects.create_user(name, is_staff=True) for name in ("unpractised", "watcher"))
    owner.user_permissions.add(Permission.objects.get(codename="send_payment"))
    keys = {
        "recruitment": {"platform": "prolific", "completion_code": "DONE"},
        "blocks": [CONSENT, MAIN | {"checks": "checks.csv"}],
        "participants_per_list": 5,
    }
    for slug, title in (("unwatched", "Particle verbs"), ("watched", "Actives and passives")):
        files = {"items.csv": ITEMS.replace("Sentence 4", SCRIPT)}
        design = read_design(write_study(folder / slug, files, slug=slug, title=title, **keys))
        study = load(design, open=slug == "watched").study
        study.memberships.create(user=owner, role="owner")
    with httpx.Client(base_url=f"{url}/api/v1/") as client:
        _take(study, client)
    study.jobs.create(kind="analysis", subject="mixed", state="failed", **saying("There is no column 'gap'."))
    now = timezone.now()
    study.jobs.create(kind="slow_analysis", subject="power", state="running", progress=0.4, heartbeat_at=now)
    for state, message in (("unknown", "No whole reply came from Prolific."), ("prepared", "")):
        payment = study.payments.create(kind="bonus", state=state, message=message, cents=150)
        payment.project_name, payment.currency = title, "GBP"
        payment.sent_at, payment.sent_by = (now, "watcher") if message else (None, "")
        payment.save()
        payment.lines.create(participation=study.participations.get(number=1), submission_id="s-0", cents=150)
    print(json.dumps([sign_in_path(newcomer), sign_in_path(owner)]))


def _take(study, client):
    """Five finish, of whom the second is excluded. Two leave, and one declines."""
    for n in range(8):
        person = Person(client, "watched", params={"PROLIFIC_PID": f"person-{n}", "SESSION_ID": f"s-{n}"})
        if n < 5:
            person.complete(lambda step, n=n: 1 + (len(step["text"]) + n) % 7)
        elif n < 7:
            person.answer(*((step["position"], 4) for step in person.trials[: n - 3]))
            person.fall_silent(3600)
        else:
            person.finish(declined=True)
    for number, minutes in enumerate((6, 2, 7, 7.5, 9), 1):
        study.participations.filter(number=number).update(
            started_at=F("started_at") - timedelta(minutes=minutes)
        )
    decide(study, 2, excluded=True, reason=f"Typed {SCRIPT}", by="watcher")
