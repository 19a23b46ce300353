"""Who may use each route, stated apart from the code that enforces it. rule.py explains a line."""

from functools import partial

from tests.experiments.access.rule import (
    ANALYSTS,
    ANYONE,
    CREATORS,
    EDITORS,
    OWNERS,
    SIGNED_IN,
    SUPERUSERS,
    TEAM,
    Rule,
)

OPEN = [
    Rule("GET /", ANYONE),
    Rule("GET /healthz", ANYONE),
    Rule("GET /s/<slug>/", ANYONE),
    Rule("GET /media/<digest>", ANYONE, digest="0" * 64, status=404),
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


def _draft_rules(pk, who):
    draft, preview = "/admin/drafts/<pk>/", "/admin/drafts/<pk>/preview/<number>/<start>/"
    place = {"pk": pk, "number": "1", "start": "0"}
    return [
        *(Rule(f"GET {draft}{rest}", who, pk=pk) for rest in ("", "state", "folder.zip", "media")),
        *(Rule(f"POST {draft}{rest}", who, pk=pk) for rest in ("files", "folder.zip", "publish", "media")),
        Rule(f"POST {draft}media/remove", who, pk=pk, json=True, body={"names": []}),
        Rule(f"POST {draft}state", who, pk=pk, json=True, body={"revision": 0, "definition": {}}),
        *(
            Rule(f"POST {draft}{rest}", who, pk=pk, json=True, body={"block": {}})
            for rest in ("guess", "screens")
        ),
        Rule(f"GET {draft}distractors", who, pk=pk),
        *(Rule(f"POST {draft}distractors{rest}", who, pk=pk, json=True, body={}) for rest in ("", "/cancel")),
        # These drafts have no distractors to correct, which only an editor gets far enough to be told.
        Rule(f"POST {draft}distractors/correct", who, pk=pk, json=True, body={}, status=400),
        Rule(f"POST {draft}discard", who, pk=pk, json=True, body={"revision": 0}),
        *_preview_rules(preview, who, place),
        *_preview_rules(f"{preview}<screen>/", who, place | {"screen": "1"}),
    ]


def _preview_rules(preview, who, place):
    return [
        Rule(f"GET {preview}", who, **place),
        Rule(f"POST {preview}studies/preview./participations", who, json=True, body={}, **place),
        Rule(f"GET {preview}participations/<token>", who, status=404, **place),
        Rule(f"POST {preview}participations/<token>/answers", who, json=True, body={"answers": []}, **place),
        Rule(f"POST {preview}participations/<token>/finish", who, json=True, body={}, **place),
    ]


DESIGN = [
    Rule("GET /admin/studies/<slug>/design/", EDITORS),
    Rule("GET /admin/new/", CREATORS),
    Rule("POST /admin/new/", CREATORS, body={"task": "likert"}),
    Rule("GET /admin/new/passages/", CREATORS),
    Rule("POST /admin/new/passages/", CREATORS, body={}, status=400),
    Rule("GET /admin/new/corpus/", CREATORS),
    Rule("POST /admin/new/corpus/", CREATORS, body={}, status=400),
    Rule("POST /admin/studies/<slug>/duplicate/", EDITORS, body={}),
    Rule("POST /admin/studies/<slug>/archive/", EDITORS, body={}),
    Rule("GET /admin/studies/<slug>/delete/", OWNERS),
    Rule("POST /admin/studies/<slug>/delete/", OWNERS, body={}, status=400),
    Rule("GET /admin/studies/<slug>/hardest/", EDITORS),
    Rule("POST /admin/studies/<slug>/hardest/", EDITORS, body={}, status=400),
    Rule("GET /admin/studies/<slug>/next/", EDITORS),
    Rule("POST /admin/studies/<slug>/next/", EDITORS, body={}, status=400),
    *_draft_rules("{draft}", EDITORS),
    *_draft_rules("{new_draft}", OWNERS),
    Rule("POST /api/v1/validate", SIGNED_IN, body={}),
    Rule("GET /api/v1/studies", SIGNED_IN),
    Rule("POST /api/v1/studies", CREATORS),
    Rule("GET /api/v1/studies/<slug>", ANALYSTS),
    Rule("PUT /api/v1/studies/<slug>", EDITORS, query={"revision": "1"}, body={}, status=400),
    Rule("GET /api/v1/studies/<slug>/folder.zip", EDITORS),
    *(Rule(f"POST /api/v1/studies/<slug>/{verb}", EDITORS, body={}) for verb in ("open", "pause", "close")),
]

WATCH = [
    Rule("GET /admin/", SIGNED_IN),
    Rule("GET /admin/studies/<slug>/", TEAM),
    Rule("GET /admin/studies/<slug>/live/", ANALYSTS),
    Rule("POST /admin/studies/<slug>/live/<job>/cancel/", ANALYSTS, body={}),
    Rule("POST /admin/studies/<slug>/state/", EDITORS, body={"state": "paused"}),
    Rule("POST /admin/studies/<slug>/refill/", SUPERUSERS, body={"total": "2"}),
    Rule("POST /admin/studies/<slug>/simulate/", EDITORS, body={"participants": "2"}),
    Rule("GET /admin/studies/<slug>/models/", ANALYSTS),
    Rule("POST /admin/studies/<slug>/models/", EDITORS, body={"models": "some/model"}),
    Rule("GET /admin/studies/<slug>/models/calls.csv", ANALYSTS, export=True),
    Rule("GET /api/v1/studies/<slug>/models", ANALYSTS),
    Rule("POST /api/v1/studies/<slug>/models", EDITORS, body={"models": ["some/model"]}),
    Rule("GET /api/v1/studies/<slug>/calls.<ending>", ANALYSTS, ending="csv", export=True),
    Rule("GET /admin/studies/<slug>/people/", ANALYSTS),
    Rule("GET /admin/studies/<slug>/people/<number>/", ANALYSTS),
    Rule(
        "POST /admin/studies/<slug>/people/<number>/decide/",
        EDITORS,
        body={"verdict": "exclude", "reason": "Asleep"},
    ),
    Rule("GET /admin/studies/<slug>/people/<number>/withdraw/", EDITORS),
    Rule("POST /admin/studies/<slug>/people/<number>/withdraw/", EDITORS, body={"confirm": "P0001"}),
    Rule("GET /admin/studies/<slug>/payment/", EDITORS),
    Rule("GET /admin/studies/<slug>/payment/recruits.csv", EDITORS),
    Rule("GET /admin/studies/<slug>/payment/approve.csv", EDITORS),
    Rule("POST /admin/studies/<slug>/payment/bonuses.csv", EDITORS),
    Rule("POST /admin/studies/<slug>/payment/reconcile/", EDITORS),
    Rule("POST /admin/studies/<slug>/payment/credit/", EDITORS, body={}),
    Rule("GET /admin/studies/<slug>/payment/<payment>/", EDITORS),
    # An owner also needs permission to use the server's token.
    Rule("POST /admin/studies/<slug>/payment/prepare/", SUPERUSERS),
    Rule("POST /admin/studies/<slug>/payment/<payment>/send/", SUPERUSERS, body={}),
    Rule("POST /admin/studies/<slug>/payment/<payment>/settle/", OWNERS, body={"went_through": "no"}),
    Rule("GET /api/v1/studies/<slug>/dashboard", ANALYSTS),
    Rule("GET /api/v1/studies/<slug>/participations", ANALYSTS),
    Rule("GET /api/v1/studies/<slug>/participations/<number>", ANALYSTS),
    Rule(
        "POST /api/v1/studies/<slug>/participations/<number>/decision",
        EDITORS,
        body={"excluded": True, "reason": "Asleep"},
    ),
    Rule("POST /api/v1/studies/<slug>/participations/<number>/withdraw", EDITORS, body={"confirm": "P0001"}),
]

UPLOADER = {"owner", "superuser"}
MINE = {"name": "mine"}
RESULTS = [
    Rule("GET /admin/studies/<slug>/results/psych-ds.zip", ANALYSTS, export=True),
    Rule("GET /api/v1/studies/<slug>/psych-ds.zip", ANALYSTS, export=True),
    *(
        rule
        for root, who, id in (
            ("/admin/studies/<slug>/results/", ANALYSTS, "{result}"),
            ("/admin/tables/<upload>/", UPLOADER, "{upload_result}"),
        )
        for rule in (
            Rule(f"GET {root}", who, export=True),
            Rule(f"GET {root}run/", who, query=MINE),
            Rule(f"POST {root}run/", who, body={"analysis": "describe"}, json=True),
            Rule(f"POST {root}again/", who, body=MINE),
            Rule(f"POST {root}cancel/", who, body=MINE),
            Rule(f"POST {root}remove/", who, body=MINE),
            Rule(f"GET {root}files/<result>/<name>", who, export=True, result=id, name="{result_file}"),
        )
    ),
    *(
        rule
        for root, who, id in (
            ("/api/v1/studies/<slug>/analyses", ANALYSTS, "{result}"),
            ("/api/v1/uploads/<upload>/analyses", UPLOADER, "{upload_result}"),
        )
        for rule in (
            Rule(f"GET {root}", who, export=True),
            Rule(f"POST {root}", who, body={"analysis": "describe"}),
            Rule(f"GET {root}/<id>", who, export=True, id=id),
            Rule(f"DELETE {root}/<id>", who, body={}, id=id),
            Rule(f"GET {root}/<id>/<name>", who, export=True, id=id, name="{result_file}"),
        )
    ),
    Rule("GET /admin/studies/<slug>/results/export/", ANALYSTS),
    Rule(
        "GET /admin/studies/<slug>/results/export/",
        ANALYSTS,
        export=True,
        query={"format": "csv", "source": "human", "kind": "target"},
    ),
    Rule("GET /admin/studies/<slug>/report/", ANALYSTS, export=True),
    Rule("GET /admin/studies/<slug>/preregistration/", ANALYSTS, export=True),
    Rule("POST /admin/studies/<slug>/preregistration/record/", EDITORS, body={}),
    Rule("GET /admin/studies/<slug>/preregistration/<preregistration>/", ANALYSTS, export=True),
    Rule("GET /admin/tables/", SIGNED_IN),
    Rule("POST /admin/tables/", SIGNED_IN),
    Rule("POST /admin/tables/<upload>/delete/", UPLOADER, body={}),
    Rule("GET /api/v1/studies/<slug>/judgments.<ending>", ANALYSTS, export=True, ending="csv"),
    Rule("GET /api/v1/studies/<slug>/judgments.<ending>", ANALYSTS, export=True, ending="jsonl"),
    Rule("GET /api/v1/studies/<slug>/judgments.<ending>", ANALYSTS, export=True, ending="xlsx"),
    Rule("GET /api/v1/studies/<slug>/judgments.<ending>", ANALYSTS, export=True, ending="parquet"),
    Rule("GET /api/v1/studies/<slug>/report", ANALYSTS, export=True),
    Rule("GET /api/v1/studies/<slug>/report.<ending>", ANALYSTS, export=True, ending="tex"),
    Rule("GET /api/v1/studies/<slug>/preregistrations", ANALYSTS, export=True),
    Rule("POST /api/v1/studies/<slug>/preregistrations", EDITORS, body={}),
    Rule("GET /api/v1/studies/<slug>/preregistrations/<id>", ANALYSTS, export=True, id="{preregistration}"),
    Rule("GET /api/v1/studies/<slug>/jobs", ANALYSTS),
    Rule("GET /api/v1/jobs/<id>", ANALYSTS, id="{job}"),
    Rule("POST /api/v1/jobs/<id>/cancel", ANALYSTS, id="{job}"),
    Rule("GET /api/v1/jobs/<id>", UPLOADER, id="{upload_job}"),
    Rule("POST /api/v1/jobs/<id>/cancel", UPLOADER, id="{upload_job}"),
    Rule("GET /api/v1/uploads", SIGNED_IN),
    Rule("POST /api/v1/uploads", SIGNED_IN),
    Rule("GET /api/v1/uploads/<upload>", UPLOADER),
    Rule("DELETE /api/v1/uploads/<upload>", UPLOADER, body={}),
]

TEAMS = [
    Rule("GET /admin/studies/<slug>/team/", ANALYSTS),
    Rule("POST /admin/studies/<slug>/team/invite/", OWNERS, body={"role": "owner"}),
    Rule("POST /admin/studies/<slug>/team/invitations/<invitation>/revoke/", OWNERS, body={}),
    Rule("POST /admin/studies/<slug>/team/<member>/role/", OWNERS, body={"role": "owner"}),
    Rule("POST /admin/studies/<slug>/team/<member>/remove/", OWNERS, body={}),
    Rule("GET /admin/studies/<slug>/log/", ANALYSTS),
    Rule("GET /api/v1/studies/<slug>/members", ANALYSTS),
    Rule("PATCH /api/v1/studies/<slug>/members/<member>", OWNERS, body={"role": "owner"}),
    Rule("DELETE /api/v1/studies/<slug>/members/<member>", OWNERS, body={}),
    Rule("GET /api/v1/studies/<slug>/invitations", OWNERS),
    Rule("POST /api/v1/studies/<slug>/invitations", OWNERS, body={"role": "owner"}),
    Rule("DELETE /api/v1/studies/<slug>/invitations/<invitation>", OWNERS, body={}),
    Rule("GET /api/v1/studies/<slug>/log", ANALYSTS),
]

CODING = [
    *(
        Rule(f"GET /admin/studies/<slug>/coding/{rest}", ANALYSTS, export=True)
        for rest in ("", "answers", "lemma", "codings.csv")
    ),
    Rule("POST /admin/studies/<slug>/coding/answers", ANALYSTS, body={"codings": []}, json=True),
    Rule("POST /admin/studies/<slug>/coding/accept", ANALYSTS, body={}),
    Rule("POST /admin/studies/<slug>/coding/import", ANALYSTS),
    Rule("GET /api/v1/studies/<slug>/codings", ANALYSTS, export=True),
    Rule("POST /api/v1/studies/<slug>/codings", ANALYSTS, body={"codings": []}),
    Rule("GET /api/v1/studies/<slug>/codings.csv", ANALYSTS, export=True),
    Rule("POST /api/v1/studies/<slug>/codings/import", ANALYSTS),
    Rule("POST /api/v1/studies/<slug>/codings/accept", ANALYSTS, body={}),
]


def _annotation_rules():
    page, api = "/admin/studies/<slug>/annotation/", "/api/v1/studies/<slug>/"
    name, decision = {"name": "A1"}, {"stimulus": "main:s1", "part": "3", "basis": "{basis}", "undo": True}
    rule = partial(Rule, slug="{corpus}")
    reads = [page + rest for rest in ("", "adjudicate/", "adjudicate/cases", "corpus")]
    reads += [api + rest for rest in ("annotators", "cases", "cases/counts")]
    invites = (f"{page}invite/", f"{page}revoke/", f"{api}annotators", f"{api}annotators/revoke")
    return [
        *(rule(f"GET {route}", ANALYSTS) for route in reads),
        *(rule(f"POST {route}", EDITORS, body=name) for route in invites),
        rule(f"POST {page}begin/", EDITORS | {"annotator"}, body={}),
        *(rule(f"POST {route}", ANALYSTS, body={}) for route in (f"{page}accept/", f"{api}cases/accept")),
        rule(f"POST {page}adjudicate/cases", ANALYSTS, body=decision, json=True),
        rule(f"POST {api}cases", ANALYSTS, body=decision),
        rule(f"GET {page}<table>.csv", ANALYSTS, table="decisions"),
        rule(f"GET {api}cases/<table>.<ending>", ANALYSTS, table="adjudicated", ending="csv"),
        rule(f"GET {api}corpus.<ending>", ANALYSTS, ending="conllu"),
    ]


NEW_PASSWORD = {"new_password": "colourless ideas", "repeated": "colourless ideas"}
ACCOUNTS = [
    Rule("GET /admin/login/", ANYONE),
    Rule("POST /admin/login/", ANYONE, body={"username": "owner", "password": "a guess"}),
    Rule("POST /admin/logout/", ANYONE, body={}),
    Rule("GET /admin/forgotten/", ANYONE),
    Rule("POST /admin/forgotten/", ANYONE, body={"email": "owner@example.edu"}),
    # The secret in each of these links is its only credential.
    Rule("GET /admin/sign-in/<user_id>/<token>/", ANYONE, user_id="{account}", token="{sign_in_secret}"),
    Rule("GET /admin/new-password/<account>/<secret>/", ANYONE, secret="{password_secret}"),
    Rule(
        "POST /admin/new-password/<account>/<secret>/", ANYONE, secret="{password_secret}", body=NEW_PASSWORD
    ),
    Rule("GET /admin/first-account/<secret>/", ANYONE, secret="a-guess", status=404),
    Rule("POST /admin/first-account/<secret>/", ANYONE, secret="a-guess", body=NEW_PASSWORD, status=404),
    Rule("GET /admin/join/<secret>/", ANYONE, secret="{invitation_secret}"),
    Rule("POST /admin/join/<secret>/", ANYONE, secret="{invitation_secret}", body={}),
    Rule("GET /admin/account/", SIGNED_IN),
    Rule("POST /admin/account/password/", SIGNED_IN, body=NEW_PASSWORD),
    Rule("POST /admin/account/email/", SIGNED_IN, body={"email": "new@example.edu"}),
    Rule("POST /admin/account/tokens/", SIGNED_IN, body={"name": "R"}),
    Rule("POST /admin/account/tokens/<api_token>/revoke/", {"owner"}, body={}),
    Rule("GET /admin/users/", SUPERUSERS),
    Rule("GET /admin/users/log/", SUPERUSERS),
    Rule("GET /admin/users/new/", SUPERUSERS),
    Rule("POST /admin/users/new/", SUPERUSERS, body={"username": "new", "is_superuser": "on"}),
    Rule("GET /admin/users/<account>/", SUPERUSERS),
    Rule("POST /admin/users/<account>/", SUPERUSERS, body={"is_superuser": "on"}),
    Rule("POST /admin/users/<account>/password-link/", SUPERUSERS, body={}),
    Rule("POST /admin/users/<account>/tokens/<api_token>/revoke/", SUPERUSERS, body={}),
    Rule("POST /admin/users/<account>/delete/", SUPERUSERS, body={}),
]

RULES = [*OPEN, *DESIGN, *WATCH, *RESULTS, *CODING, *_annotation_rules(), *TEAMS, *ACCOUNTS]
