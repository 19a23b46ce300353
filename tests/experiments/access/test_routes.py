"""Every route, asked for by everyone."""

import re

import pytest

from tests.experiments.access.rule import ANALYSTS, ANYONE, EDITORS, SIGNED_IN, TEAM, Rule
from tests.experiments.access.rules import RULES
from tests.experiments.access.walking import Walker, routes, template_of, undone
from tests.experiments.access.world import RECRUITER_ID, SONA_TOKEN, TITLE, make_world
from tests.experiments.operations.recruiting.recruiters import FakeSona

pytestmark = [pytest.mark.django_db, pytest.mark.xdist_group("access")]
METHODS = {"GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


@pytest.fixture(scope="module")
def walker(django_db_setup, django_db_blocker, tmp_path_factory):
    sona = FakeSona()
    with django_db_blocker.unblock(), undone():
        yield Walker(make_world(tmp_path_factory.mktemp("access"), sona))
    sona.stop()


def is_sent_to_sign_in(reply):
    return reply.status == 302 and reply.location.startswith("/admin/login/?next=")


def is_served(rule, reply):
    if rule.status:
        return reply.status == rule.status
    lacks_input = rule.method != "GET" and rule.body is None and reply.status in (400, 409)
    return lacks_input or (reply.status < 400 and not is_sent_to_sign_in(reply))


def is_refused(rule, person, reply):
    if person not in SIGNED_IN:
        return reply.status == 401 if rule.route.startswith("/api/") else is_sent_to_sign_in(reply)
    return reply.status in ((403, 404) if person in TEAM else (404,))


def secrets_from(rule, person, walker):
    if person not in EDITORS or rule.export or rule.who == ANYONE:
        yield from (RECRUITER_ID, SONA_TOKEN)
    if person not in TEAM and rule.who != ANYONE:
        yield TITLE
    if "{token}" not in template_of(rule):
        yield walker.ids["token"]
    if person not in EDITORS:
        yield walker.ids["annotator_secret"]


def unruled_routes():
    return sorted(set(routes()) - {rule.route for rule in RULES})


def test_every_route_has_a_rule_and_every_rule_a_route():
    assert not unruled_routes(), "\n".join(
        ["Say in tests/experiments/access/rules.py who may use:", *unruled_routes()]
    )
    assert not sorted({rule.route for rule in RULES} - set(routes()))


@pytest.mark.slow
def test_no_route_takes_a_method_that_has_no_rule(walker):
    taken = []
    for route, rule in {rule.route: rule for rule in RULES}.items():
        ruled = {each.method for each in RULES if each.route == route}
        for method in sorted(METHODS - ruled) if "*" not in ruled else []:
            if walker.ask(rule, "superuser", method=method).status != 405:
                taken.append(f"{method} {route}")
    assert not taken, "Say in tests/experiments/access/rules.py who may use these."


def faults_against(rule, walker):
    faults = []
    for person in sorted(ANYONE):
        reply = walker.ask(rule, person)
        if person in rule.who:
            if not is_served(rule, reply):
                faults.append(f"{person} is allowed, but gets {reply.status}: {reply.text[:300]!r}")
        elif not is_refused(rule, person, reply):
            faults.append(f"{person} is not allowed, but gets {reply.status}")
        elif reply.changed_tables:
            faults.append(f"{person} is refused, but changes {reply.changed_tables}")
        faults += [
            f"{person} sees {each}" for each in secrets_from(rule, person, walker) if each in reply.text
        ]
    return faults


@pytest.mark.parametrize("rule", RULES, ids=str)
@pytest.mark.slow
def test_a_route_serves_those_whom_its_rule_names(walker, rule):
    faults = faults_against(rule, walker)
    assert not faults, "\n".join(faults)


@pytest.mark.urls("tests.experiments.access.careless")
def test_a_new_route_with_no_rule_is_noticed():
    assert "/admin/careless/<slug>/unguarded/" in unruled_routes()


@pytest.mark.urls("tests.experiments.access.careless")
@pytest.mark.parametrize(
    ("view", "fault"),
    [
        ("unguarded", "anonymous is not allowed, but gets 200"),
        ("unguarded", f"outsider sees {TITLE}"),
        ("admitting", "outsider is not allowed, but gets 403"),
        ("naming", f"analyst sees {RECRUITER_ID}"),
        ("hasty", "annotator is refused, but changes ['Change']"),
        ("strict", "analyst is allowed, but gets 403"),
    ],
)
@pytest.mark.slow
def test_the_walk_catches_a_careless_view(walker, view, fault):
    assert fault in "\n".join(faults_against(Rule(f"GET /admin/careless/<slug>/{view}/", ANALYSTS), walker))


def rows_named(value):
    return set(re.findall(r"\{(\w+)\}", str(value)))


@pytest.mark.slow
def test_a_slug_of_ones_own_reaches_no_row_of_another_study(walker):
    faults = []
    for rule in RULES:
        in_path = rows_named(template_of(rule))
        if "slug" in in_path and len(in_path | rows_named([rule.query, rule.body])) > 1:
            reply = walker.ask(rule, "outsider", slug="theirs")
            is_found = len(in_path) > 1 and reply.status != 404
            leaks = [each for each in (RECRUITER_ID, SONA_TOKEN, TITLE) if each in reply.text]
            if is_found or leaks or reply.changed_tables or reply.status >= 500:
                faults.append((str(rule), reply.status, leaks, reply.changed_tables))
    assert not faults


@pytest.mark.slow
def test_no_other_site_can_post_to_a_page(walker):
    posts = [rule for rule in RULES if rule.method not in ("GET", "*") and rule.route.startswith("/admin/")]
    assert posts and not [str(rule) for rule in posts if walker.ask(rule, "owner", csrf=True).status != 403]
