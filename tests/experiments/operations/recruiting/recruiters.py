"""Local stand-ins for Prolific and Sona, and what a test needs to talk about them."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from django.utils import timezone

from experiments.models.job import Job
from experiments.operations.jobs.kinds import KINDS
from experiments.operations.jobs.running import work_through
from tests.studies import CONSENT, MAIN, Person

API_TOKEN, WEBHOOK_SECRET, CREDIT_TOKEN = "api-token", "webhook-secret", "5ec2e7c0ffee5ec2e7"
PROLIFIC = {
    "platform": "prolific",
    "completion_code": "DONE",
    "screened_out_code": "SCREENED",
    "declined_code": "DECLINED",
}
SCREENER = {
    "name": "about",
    "questions": [
        {"name": "native", "text": "Is English yours?", "choices": ["yes", "no"], "accept": ["yes"]}
    ],
}
SCREENED = [CONSENT, SCREENER, MAIN]
ONE_PLACE = {"participants_per_list": 1, "blocks": [MAIN | {"lists": {"design": "all"}}]}
DRAFT_NEEDS = [
    "name",
    "description",
    "external_study_url",
    "prolific_id_option",
    "total_available_places",
    "estimated_completion_time",
    "reward",
    "completion_codes",
]
ACTION_NEEDS = {
    "AUTOMATICALLY_APPROVE": [],
    "MANUALLY_REVIEW": [],
    "REQUEST_RETURN": ["return_reason"],
    "FIXED_SCREEN_OUT_PAYMENT": ["fixed_screen_out_reward", "slots"],
}
SILENCE, TRICKLE, HANG_UP = "silence", "trickle", "hang up"


class Recruiter:
    """A server on this machine. It works through `mishaps` before it replies properly."""

    def __init__(self):
        self.requests, self.mishaps, self._stopping = [], [], threading.Event()
        recruiter = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(ConnectionError):
                    recruiter._handle(self)

            do_POST = do_PATCH = do_GET

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def _handle(self, request):
        parts = urlsplit(request.path)
        query = dict(parse_qsl(parts.query))
        if request.command != "GET":
            query = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        self.requests.append((parts.path, query))
        mishap = self.mishaps.pop(0) if self.mishaps else None
        if mishap == SILENCE:
            self._stopping.wait(30)
        elif mishap == TRICKLE:
            request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            while not self._stopping.wait(0.02):
                request.wfile.write(b" ")
        elif mishap == HANG_UP:
            self.reply(parts.path, query, request.headers)
        else:
            status, body = mishap or self.reply(parts.path, query, request.headers)
            request.send_response(status)
            request.end_headers()
            request.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())


class FakeProlific(Recruiter):
    largest_page, token, link = 3, API_TOKEN, "https://lab.example/s/small/"

    def __init__(self):
        super().__init__()
        self.keys, self.submissions, self.counts = [], {}, True
        self.batches, self.paid, self.drafts, self.tokens_seen = [], [], {}, []

    def note(self, name, status, code=None, *, submission=None):
        submission = submission or f"s-{name}"
        self.submissions[submission] = {
            "id": submission,
            "participant_id": name,
            "status": status,
            "study_code": code,
        }

    def reply(self, path, query, headers):
        self.tokens_seen.append(headers["Authorization"])
        if path == "/.well-known/study/jwks.json":
            return 200, {"keys": self.keys}
        if headers["Authorization"] != f"Token {self.token}":
            return 401, {"error": {"detail": "Invalid token."}}
        if path == "/api/v1/users/me/":
            return 200, {"id": "researcher1", "email": "researcher@example.edu"}
        if path == "/api/v1/studies/":
            return self._list_drafts(int(query["page"])) if "page" in query else self._make_draft(query)
        if draft := self.drafts.get(path.split("/")[-2]):
            return 200, draft
        if path != "/api/v1/submissions/":
            return self._about_money(path, query)
        size = min(int(query.get("page_size", 20)), self.largest_page)
        start = (int(query.get("page", 1)) - 1) * size
        results = list(self.submissions.values())[start : start + size]
        if query["study"] != "study1" or (start and not results):
            return 404, {"error": {"detail": "Not found."}}
        return 200, {"results": results} | ({"meta": {"count": len(self.submissions)}} if self.counts else {})

    def _list_drafts(self, page):
        listed = [{key: each.get(key) for key in ("id", "internal_name")} for each in self.drafts.values()]
        results = listed[(page - 1) * self.largest_page :][: self.largest_page]
        return 200, {"results": results, "meta": {"count": len(listed)}}

    def _make_draft(self, body):
        """Every request makes another, as there is no key that marks a repeat."""
        faults = {key: ["This field is required."] for key in DRAFT_NEEDS if not body.get(key)}
        codes = body.get("completion_codes", [])
        if len({each["code"] for each in codes}) < len(codes):
            faults["completion_codes"] = ["Each code must be unique."]
        for action in (action for each in codes for action in each["actions"]):
            if set(action) != {"action", *ACTION_NEEDS[action["action"]]}:
                faults["completion_codes"] = [f"{action['action']} has the wrong fields."]
        if set(body.get("device_compatibility", [])) - {"desktop", "tablet", "mobile"}:
            faults["device_compatibility"] = ["That is no device."]
        if body.get("project", "project1") != "project1":
            faults["project"] = ["There is no such project."]
        if faults:
            return 400, {"error": {"detail": faults}}
        id = f"draft{len(self.requests)}"
        self.drafts[id] = body | {"id": id, "status": "UNPUBLISHED"}
        return 201, self.drafts[id]

    def _about_money(self, path, body):
        """A reward is in cents and a bonus in whole units. Paying a batch again pays again."""
        if path == "/api/v1/studies/study1/":
            project = {"name": "Rate <b>sentences</b>", "reward": 250, "currency_code": "GBP"}
            return 200, project | {"external_study_url": self.link}
        if path == "/api/v1/submissions/bulk-approve/":
            for submission in body["submission_ids"]:
                self.submissions[submission]["status"] = "APPROVED"
                self.paid.append((submission, 250))
            return 200, '"The request to bulk approve has been made successfully."'
        if path == "/api/v1/submissions/bonus-payments/" and body["study_id"] == "study1":
            pairs = (line.split(",") for line in body["csv_bonuses"].splitlines())
            self.batches.append([(id, round(float(amount) * 100)) for id, amount in pairs])
            cents = sum(cents for _, cents in self.batches[-1])
            return 201, {"id": str(len(self.batches)), "amount": cents, "total_amount": cents * 1.4}
        if batch := re.fullmatch(r"/api/v1/bulk-bonus-payments/(\d+)/pay/", path):
            self.paid += self.batches[int(batch[1]) - 1]
            return 202, '"Your bonus payment will be paid asynchronously."'
        return 404, {"error": {"detail": "Not found."}}


class FakeSona(Recruiter):
    def __init__(self):
        super().__init__()
        self.credited = []

    def credit_url(self, token=CREDIT_TOKEN):
        return f"{self.url}/webstudy_credit.aspx?experiment_id=123&credit_token={token}&survey_code=XXXX"

    def reply(self, path, query, headers):
        if path != "/services/SonaAPI.svc/WebstudyCredit":
            return 404, "<html>Not found</html>"
        if (query["experiment_id"], query["credit_token"]) != ("123", CREDIT_TOKEN):
            return self.error(f"Invalid credit_token {query['credit_token']} for {query['survey_code']}.")
        if query["survey_code"] in self.credited:
            return self.error("You have already received credit for this study.")
        self.credited.append(query["survey_code"])
        return self._xml('<a:Errors i:nil="true"/><a:Result><a:credit_status>G</a:credit_status></a:Result>')

    def error(self, text):
        return self._xml(f'<a:Errors xmlns:b="urn:b"><b:string>{text}</b:string></a:Errors><a:Result/>')

    def _xml(self, inner):
        return 200, (
            '<WebstudyCreditResponse xmlns="urn:s"><WebstudyCreditResult xmlns:a="urn:a" xmlns:i="urn:i">'
            f"{inner}</WebstudyCreditResult></WebstudyCreditResponse>"
        )


def prolific_params(name, submission=None):
    return {"PROLIFIC_PID": name, "STUDY_ID": "study1", "SESSION_ID": submission or f"s-{name}"}


def from_prolific(client, name, submission=None, **body):
    return Person(client, params=prolific_params(name, submission), **body)


def fail_the_screener(person):
    person.answer((person.trials[0]["position"], {"native": "no"}))
    return person.finish().json()


def pass_and_complete(person):
    person.state["steps"] = person.answer((person.trials[0]["position"], {"native": "yes"})).json()["steps"]
    return person.complete()


def run_now(kind):
    """Run the jobs of this kind without their wait, and give the latest."""
    Job.objects.filter(state="queued").exclude(kind=kind).delete()
    Job.objects.filter(kind=kind).update(not_before=timezone.now())
    work_through(KINDS[kind].queue)
    return Job.objects.filter(kind=kind).latest("pk")


def wait_of(job):
    return (job.not_before - timezone.now()).total_seconds()
