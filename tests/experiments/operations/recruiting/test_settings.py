"""The `recruitment` key, and what `florp load` says about it."""

import pytest

from analysis.errors import FlorpError
from experiments.models.study import Study
from experiments.spec.build.design import read_design
from tests.experiments.operations.recruiting.recruiters import PROLIFIC, SCREENED
from tests.paths import SHARED, needs_shared
from tests.studies import Person, write_study

SONA_URL = "https://school.example/webstudy_credit.aspx?experiment_id=1&credit_token=hush&survey_code=XXXX"
BACK = "https://recruiter.example/done"


def read(tmp_path, recruitment):
    return read_design(write_study(tmp_path, recruitment=recruitment)).spec.recruitment


@pytest.mark.parametrize(
    ("recruitment", "message"),
    [
        ({"platform": "prolfic"}, "Did you mean 'prolific'"),
        ({"platform": "mturk"}, "link, prolific, sona, connect"),
        ("prolific", "should hold keys and values"),
        ({"signed_url": True}, "signed_url: this key goes with `platform: prolific`, not link"),
        ({"platform": "prolific", "completion_url": BACK}, "goes with `platform: link or connect`"),
        ({"platform": "sona", "exclude_studies": ["pilot"]}, "not sona"),
        ({"platform": "prolific", "completion_cod": "X"}, "Did you mean 'completion_code'"),
        ({"platform": "prolific", "api_token": "x"}, "this key is unknown"),
        ({"platform": "prolific", "id_parameter": "session_id"}, "the same name"),
        ({"id_parameter": "a&b"}, "only letters"),
        ({"completion_url": "javascript:alert(1)"}, "starts with https://"),
        ({"completion_url": "https://{id}/done", "id_parameter": "id"}, "starts with https://"),
        ({"completion_url": BACK + "?who={id}"}, "completion_url: this needs to know who"),
        ({"lists_per_person": 2}, "lists_per_person: this needs to know who"),
        ({"exclude_studies": "pilot"}, "exclude_studies: this needs to know who"),
        ({"platform": "connect", "completion_url": BACK, "screened_out_url": BACK}, "partial-completion"),
        ({"platform": "sona", "credit_url": SONA_URL.replace("experiment_id", "x")}, "no experiment_id"),
        ({"platform": "sona", "credit_url": SONA_URL.replace("https", "http")}, "holds a secret"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, recruitment, message):
    with pytest.raises(FlorpError, match=r"study.yaml, line \d+: recruitment") as fault:
        read(tmp_path, recruitment)
    assert message in str(fault.value)
    assert "hush" not in str(fault.value)


def test_a_link_is_the_default_and_an_empty_key_is_absent(tmp_path):
    assert read(tmp_path, {"platform": None, "completion_code": 12}).code("completed") == "12"
    assert read(tmp_path, {"platform": "sona", "credit_url": None}).credit_url is None


def test_a_pasted_prolific_redirect_gives_its_code(tmp_path):
    pasted = " https://app.prolific.com/submissions/complete?cc=C1ABC "
    assert read(tmp_path, {"platform": "prolific", "completion_code": pasted}).completion_code == "C1ABC"


def test_both_of_sonas_completion_urls_mean_the_same(tmp_path):
    servers = SONA_URL.replace("webstudy_credit.aspx", "services/SonaAPI.svc/WebstudyCredit")
    one, other = (read(tmp_path, {"platform": "sona", "credit_url": url}) for url in (SONA_URL, servers))
    assert one.credit_url == other.credit_url == servers.removesuffix("&survey_code=XXXX")
    assert "hush" not in repr(one)


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("recruitment", "query"),
    [
        (PROLIFIC, "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"),
        (
            PROLIFIC | {"id_parameter": "p", "study_parameter": "s", "submission_parameter": "n"},
            "?p={{%PROLIFIC_PID%}}&s={{%STUDY_ID%}}&n={{%SESSION_ID%}}",
        ),
        ({"platform": "sona", "credit_url": SONA_URL}, "?survey_code=%SURVEY_CODE%"),
        ({"platform": "connect", "completion_url": BACK}, ""),
        ({"id_parameter": "who"}, "?who={id}"),
    ],
)
def test_load_says_what_to_paste(florp, settings, tmp_path, recruitment, query):
    settings.FLORP_URL = "https://lab.example"
    status, out, err = florp("load", write_study(tmp_path, recruitment=recruitment))
    assert (status, out) == (0, "https://lab.example/s/small/\n")
    assert f"\n  https://lab.example/s/small/{query}\n" in err
    assert "Warning" not in err
    assert "this computer only" not in err


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("recruitment", "warning"),
    [
        ({"platform": "prolific", "completion_code": "DONE"}, "Add `screened_out_code`"),
        ({"platform": "connect", "screened_out_code": "OUT"}, "Add `completion_url`"),
        ({"platform": "sona"}, "Nobody gets credit"),
        (PROLIFIC, "this computer only"),
    ],
)
def test_load_warns_of_people_who_would_be_stranded(florp, tmp_path, recruitment, warning):
    assert warning in florp("load", write_study(tmp_path, recruitment=recruitment, blocks=SCREENED))[2]


@needs_shared
@pytest.mark.django_db
@pytest.mark.parametrize("params", [{}, {"PROLIFIC_PID": "ann"}])
def test_the_islands_study_runs_as_it_is(florp, client, params):
    assert florp("load", SHARED / "studies/islands", "--open")[0] == 0
    assert Person(client, "islands", params=params).complete() == {
        "status": "completed",
        "code": "C1ISLAND",
        "redirect": "https://app.prolific.com/submissions/complete?cc=C1ISLAND",
    }
    assert Study.objects.get().definition["recruitment"] == {
        "platform": "prolific",
        "completion_code": "C1ISLAND",
    }
