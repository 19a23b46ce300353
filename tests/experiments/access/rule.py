"""What a line of rules.py is, and the groups of people that it can name."""

ANYONE = frozenset(
    {"anonymous", "participant", "outsider", "annotator", "analyst", "editor", "owner", "superuser"}
)
SIGNED_IN = ANYONE - {"anonymous", "participant"}
SUPERUSERS = frozenset({"superuser"})
OWNERS = SUPERUSERS | {"owner"}
EDITORS = OWNERS | {"editor"}
ANALYSTS = EDITORS | {"analyst"}
TEAM = ANALYSTS | {"annotator"}
CREATORS = EDITORS | {"outsider"}


class Rule:
    """Who may use a route. The request is a method (or `*` for all) and a path, less its converters.

    A `<name>` in the path takes the row of that name in world.py, unless a keyword fills it: `id="{job}"`,
    `ending="csv"`. Texts in `query` and `body` name rows in the same way. A body goes to the API as JSON,
    and to a page as a form unless `json` is set.

    Whoever is allowed must get a success or a redirect, or else `status`. A POST with no body may also get
    400 or 409. An `export` holds no recruiter id, whoever asks.
    """

    def __init__(self, request, who, *, query=None, body=None, json=False, status=None, export=False, **path):
        self.method, self.route = request.split()
        self.who, self.query, self.body, self.status, self.export = who, query, body, status, export
        self.json, self.path = json or self.route.startswith("/api/"), path

    def __str__(self):
        return f"{self.method} {self.route}"
