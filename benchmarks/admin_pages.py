"""How long the study list, the dashboard and the people pages take with a million judgments on PostgreSQL.

    FLORP_TEST_DATABASE_URL=postgres://postgres@127.0.0.1/postgres python -m benchmarks.admin_pages

It makes a database of simulated answers on that server, and drops it. Exits 1 if a median is past 300 ms.
"""

import argparse
import math
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import django
import httpx

from tests.deployment import POSTGRES_URL, Deployment
from tests.studies import MAIN, write_study

MOST_MS = 300
LISTS, OTHER_STUDIES, UNDER_WAY = 4, 30, 100
STUDY = "/admin/studies/large/"
PAGES = {
    "Study list": "/admin/",
    "Dashboard": STUDY,
    "Dashboard, each update": f"{STUDY}live/",
    "People": f"{STUDY}people/",
    "People, last page": f"{STUDY}people/?page=999999",
    "People, excluded on one list": f"{STUDY}people/?standing=excluded&list=2",
    "People, found by recruiter id": f"{STUDY}people/?search=person-1000",
    "One person": f"{STUDY}people/1000/",
}

# Copies of one simulated participant on each list. A tenth leave partway, and one in 19 is excluded.
COPY_PEOPLE = """
INSERT INTO experiments_participation (
    study_id, version_id, stimulus_list_id, number, participant, source, model, token, key_digest, turn, plan,
    status, holding, started_at, last_seen, finished_at, excluded, exclusion_reason, excluded_trials)
SELECT study_id, version_id, stimulus_list_id, n, 'P' || n, 'human', '', md5(n::text), md5(n::text), n, plan,
    CASE WHEN done THEN 'completed' ELSE 'started' END, true, seen - (300 + n %% 600) * interval '1 s', seen,
    CASE WHEN done THEN seen END, done AND n %% 19 = 0,
    CASE WHEN done AND n %% 19 = 0 THEN 'checks' ELSE '' END, '{}'
FROM (
    SELECT n, n %% 10 > 0 AND n <= %(last)s - %(under_way)s AS done,
        now() - CASE WHEN n > %(last)s - %(under_way)s THEN interval '0' ELSE interval '1 day' END AS seen
    FROM generate_series(%(lists)s + 1, %(last)s) n
) copies JOIN experiments_participation ON study_id = %(study)s AND number = n %% %(lists)s + 1
ORDER BY n
"""
COPY_ANSWERS = """
INSERT INTO experiments_answer (
    participation_id, position, stimulus_id, response, judgments, rt_ms, answered_at)
SELECT copy.id, position, stimulus_id, response, judgments, rt_ms, copy.last_seen
FROM experiments_participation copy
JOIN experiments_participation model ON model.stimulus_list_id = copy.stimulus_list_id
JOIN experiments_answer ON participation_id = model.id
WHERE copy.source = 'human' AND model.source = 'simulated' AND model.number <= %(lists)s
    AND (copy.status = 'completed' OR position <= copy.number / 10 %% %(trials)s)
"""
GIVE_IDS = """
INSERT INTO experiments_recruit (
    participation_id, platform, person_id, submission_id, project_id, recruiter_status)
SELECT id, 'prolific', 'person-' || number, 'submission-' || number, '', ''
FROM experiments_participation WHERE source = 'human'
"""


def fill(folder: Path, judgments: int, trials: int) -> str:
    """Returns the path at which the studies' owner signs in."""
    from django.contrib.auth.models import User
    from django.db import connection

    from analysis.base import Context
    from annotation_site.sign_in_links import sign_in_path
    from experiments.models.job import Job
    from experiments.models.participation import Answer
    from experiments.operations.data.simulating import simulate
    from experiments.operations.jobs.scheduling import request_analysis
    from experiments.operations.results.analysing import analysis_job
    from experiments.operations.studies.publishing import load
    from experiments.spec.build.design import read_design
    from experiments.spec.schema.study import PlannedAnalysis

    owner, people = User.objects.create_user("owner"), math.ceil(judgments / trials / 0.94) + UNDER_WAY

    def add(slug: str, files: dict[str, str], **keys: Any) -> Any:
        study = load(read_design(write_study(folder / slug, files, slug=slug, **keys)), open=True).study
        study.memberships.create(user=owner, role="owner")
        return study

    for number in range(OTHER_STUDIES):
        simulate(add(f"small-{number}", {}), 4)
    rows = (f"{item},v{voice},Sentence {item} {voice}.\n" for item in range(trials) for voice in range(LISTS))
    study = add(
        "large",
        {"items.csv": "item,voice,sentence\n" + "".join(rows)},
        blocks=[MAIN | {"fillers": None}],
        participants_per_list=people // LISTS,
        recruitment={"platform": "prolific", "completion_code": "DONE"},
    )
    simulate(study, LISTS)
    values = {"study": study.pk, "lists": LISTS, "last": people, "trials": trials, "under_way": UNDER_WAY}
    # The dashboard reads a stored result, whose size does not matter to it.
    analysis_job(request_analysis(study, PlannedAnalysis(analysis="agreement")), Context())
    Job.objects.update(state="done")
    with connection.cursor() as cursor:
        for statement in (COPY_PEOPLE, COPY_ANSWERS, GIVE_IDS, "VACUUM ANALYZE"):
            cursor.execute(statement, values)
        cursor.execute("SHOW server_version")
        (version,) = cursor.fetchone()
    stored = Answer.objects.filter(participation__study=study).count()
    assert stored >= judgments, stored
    print(f"PostgreSQL {version}: {stored:,} judgments from {study.participations.count():,} participations")
    path = sign_in_path(owner)
    connection.close()
    return path


def milliseconds(client: httpx.Client, path: str) -> float:
    began = time.perf_counter()
    client.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - began)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--judgments", type=int, default=1_000_000)
    parser.add_argument("--trials", type=int, default=48, help="for each person; fewer make more people")
    parser.add_argument("--requests", type=int, default=20)
    options = parser.parse_args()
    if not POSTGRES_URL:
        parser.error("Name a PostgreSQL server in FLORP_TEST_DATABASE_URL.")
    with tempfile.TemporaryDirectory() as home, Deployment(home) as server:
        server.run("status")
        os.environ.update(server.env, DJANGO_SETTINGS_MODULE="annotation_site.settings")
        django.setup()
        sign_in = fill(Path(home), options.judgments, options.trials)
        server.serve()
        medians = []
        with httpx.Client(base_url=server.url, timeout=60) as client:
            client.get(sign_in, follow_redirects=True)
            for name, path in PAGES.items():
                first, *times = (milliseconds(client, path) for _ in range(options.requests + 1))
                medians.append(statistics.median(times))
                print(f"{name}: median {medians[-1]:.0f} ms, longest {max(times):.0f}, first {first:.0f}")
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    return int(max(medians) >= MOST_MS)


if __name__ == "__main__":
    sys.exit(main())
