"""A local Prolific whose study has places: it fills, pauses and recruits as its documentation says."""

from tests.experiments.operations.recruiting.recruiters import HANG_UP, FakeProlific

HOLDS_A_PLACE = ("RESERVED", "ACTIVE", "AWAITING REVIEW", "APPROVED")
STUDY = "/api/v1/studies/study1/"


class Marketplace(FakeProlific):
    largest_page = 200

    def __init__(self, places=4):
        super().__init__()
        self.places, self.status, self.when_full = places, "ACTIVE", "PAUSED"
        self.address = "https://lab.example/s/small/?PROLIFIC_PID={{%PROLIFIC_PID%}}"
        self.changes = []
        """Each change of the places or the state that took effect."""
        self.loses_reply = lambda method, path: False

    @property
    def taken(self):
        return sum(each["status"] in HOLDS_A_PLACE for each in self.submissions.values())

    def recruit(self):
        """The name of someone who takes a place, if the study is on offer."""
        if self.status != "ACTIVE" or self.taken >= self.places:
            return None
        self.note(name := f"p{len(self.submissions) + 1}", "ACTIVE")
        return name

    def note(self, name, status, code=None, **ids):
        super().note(name, status, code, **ids)
        submitted = sum(each["status"] in HOLDS_A_PLACE[2:] for each in self.submissions.values())
        if self.status == "ACTIVE" and submitted >= self.places:
            self.status = self.when_full

    def _handle(self, request):
        if self.loses_reply(request.command, request.path):
            self.mishaps.append(HANG_UP)
        super()._handle(request)

    def _about_money(self, path, body):
        if path == "/api/v1/study-cost-calculator/":
            return 200, {"total_cost": body["reward"] * body["total_available_places"] * 1.4}
        if path == f"{STUDY}transition/":
            before, after = {"START": ("PAUSED", "ACTIVE"), "PAUSE": ("ACTIVE", "PAUSED")}[body["action"]]
            if self.status != before:
                return 400, {"error": {"detail": f"The study is {self.status}."}}
            self.status = after
            self.changes.append(body["action"])
        elif path != STUDY:
            return super()._about_money(path, body)
        elif (total := body.get("total_available_places", self.places)) < self.places:
            return 400, {"error": {"detail": "Places can only be increased."}}
        elif total > self.places:
            self.places, self.status = total, "ACTIVE" if self.status == "COMPLETED" else self.status
            self.changes.append(total)
        return 200, {
            "name": "Rate sentences",
            "reward": 250,
            "presentment_currency_code": "USD",
            "currency_code": "GBP",
            "status": self.status,
            "total_available_places": self.places,
            "external_study_url": self.address,
        }
