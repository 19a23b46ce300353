"""With no `study_id`, a link that Prolific signed for someone else's study is still turned away."""

import pytest

from tests.experiments.operations.recruiting.recruiters import PROLIFIC, prolific_params
from tests.experiments.operations.recruiting.test_signed_links import link, published
from tests.studies import Person


def signed_for(study_id, name):
    params = prolific_params(name) | {"STUDY_ID": study_id}
    return link(name, prolific=params) | params


@pytest.fixture(autouse=True)
def signed_study(settings, prolific, load_study):
    settings.FLORP_URL, prolific.keys = "https://lab.example", [published("first")]
    load_study(recruitment=PROLIFIC | {"signed_url": True}, participants_per_list=9)


def test_with_a_token_prolific_is_asked_whose_study_it_is(client, prolific):
    assert Person(client, params=signed_for("theirs", "eve")).refusal == "unsigned_link"
    assert Person(client, params=signed_for("study1", "ann")).token
    assert Person(client, params=signed_for("study1", "bob")).token
    assert [path for path, _ in prolific.requests].count("/api/v1/studies/study1/") == 1


def test_with_no_token_the_first_persons_study_is_the_only_one(client, settings):
    settings.FLORP_PROLIFIC_TOKEN = ""
    assert Person(client, params=signed_for("study1", "ann")).token
    for study_id in ("theirs", ""):
        assert Person(client, params=signed_for(study_id, "eve")).refusal == "unsigned_link"
    assert Person(client, params=signed_for("study1", "bob")).token
