"""Who may use each route, stated apart from the code that enforces it. rule.py explains a line."""

from tests.access.rule import ANALYSTS, ANYONE, CREATORS, EDITORS, OWNERS, SIGNED_IN, SUPERUSERS, TEAM, Rule  # noqa: F401

OPEN = [
    Rule("GET /", ANYONE),
    Rule("GET /healthz", ANYONE),
    Rule("GET /s/<slug>/", ANYONE),
    Rule("GET /api/v1/schema", ANYONE),
    Rule("GET /api/v1/docs", ANYONE),
    Rule("* /api/v1/", ANYONE, status=404),
    Rule("POST /api/v1/studies/<slug>/participations", ANYONE, body={"params": {"survey_code": "99"}}),
    Rule("GET /api/v1/participations/<token>", ANYONE),
    Rule("POST /api/v1/participations/<token>/answers", ANYONE, body={"answers": []}),
    Rule("POST /api/v1/participations/<token>/finish", ANYONE, body={}),
    # Only Prolific's signature opens it.
    Rule("POST /api/v1/webhooks/prolific", ANYONE, status=403),
]

DESIGN = [
    Rule("GET /admin/studies/<slug>/design/", EDITORS),
    Rule("GET /api/v1/studies", SIGNED_IN),
    Rule("GET /api/v1/studies/<slug>", ANALYSTS),
]

WATCH = [
    Rule("GET /admin/", SIGNED_IN),
    Rule("GET /admin/studies/<slug>/", TEAM),
    Rule("GET /admin/studies/<slug>/people/", ANALYSTS),
    Rule("GET /admin/studies/<slug>/payment/", EDITORS),
    Rule("GET /api/v1/studies/<slug>/participations", ANALYSTS),
]

RESULTS = [
    Rule("GET /admin/studies/<slug>/results/", ANALYSTS),
    Rule("GET /api/v1/studies/<slug>/judgments.<ending>", ANALYSTS, export=True, ending="csv"),
    Rule("GET /api/v1/studies/<slug>/judgments.<ending>", ANALYSTS, export=True, ending="jsonl"),
    Rule("GET /api/v1/studies/<slug>/judgments.<ending>", ANALYSTS, export=True, ending="xlsx"),
    Rule("GET /api/v1/studies/<slug>/judgments.<ending>", ANALYSTS, export=True, ending="parquet"),
    Rule("GET /api/v1/studies/<slug>/analyses", ANALYSTS, export=True),
    Rule("POST /api/v1/studies/<slug>/analyses", ANALYSTS, body={"analysis": "describe"}),
    Rule("GET /api/v1/studies/<slug>/analyses/<id>/<name>", ANALYSTS, id="{result}", name="{result_file}"),
    Rule("GET /api/v1/studies/<slug>/jobs", ANALYSTS),
    Rule("GET /api/v1/jobs/<id>", ANALYSTS, id="{job}"),
    Rule("POST /api/v1/jobs/<id>/cancel", ANALYSTS, id="{job}"),
]

TEAMS = [
    Rule("GET /admin/studies/<slug>/team/", ANALYSTS),
    Rule("GET /admin/studies/<slug>/log/", ANALYSTS),
]

RULES = [*OPEN, *DESIGN, *WATCH, *RESULTS, *TEAMS]
