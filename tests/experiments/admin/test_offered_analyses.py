"""The form offers first the analyses that fit, and a finished model links to its comparison with people."""

import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from analysis.registry import ANALYSES
from experiments.models.job import Job
from experiments.operations.data.simulating import simulate
from experiments.operations.studies.publishing import load
from experiments.spec.build.design import read_design
from experiments.spec.files.examples import EXAMPLES
from tests.experiments.admin.analysing import run_jobs
from tests.studies import Person


def offered_first(client, address, heading):
    variants = client.get(address).context["setup"]["description"]["variants"]
    assert sorted(each["name"] for each in variants) == sorted(ANALYSES)
    first = [each["name"] for each in variants if each["group"] == heading]
    assert [each["name"] for each in variants[: len(first)]] == first
    return set(first) - {"validation"}


@pytest.mark.parametrize(
    ("task", "fitting"),
    [
        ("likert", {"describe", "agreement", "mixed", "power"}),
        ("triad", {"describe", "agreement", "similarity", "compare_spaces", "kernels"}),
        ("hsp", {"norming", "norming_models", "informativity", "coding"}),
        ("snacs", {"snacs_agreement", "snacs_corpus", "snacs_tagger"}),
        ("srl", {"srl_agreement", "role_scores", "property_effect", "role_properties"}),
    ],
)
def test_a_study_is_offered_its_tasks_analyses_first(admin_client, task, fitting):
    slug = load(read_design(EXAMPLES / task)).study.slug
    assert offered_first(admin_client, f"/admin/studies/{slug}/results/run/", "For this study") == fitting


@pytest.mark.parametrize(
    ("table", "fitting"),
    [
        (b"Rater,Verb,Frame,Response\na,say,NP,1\n", {"structure", "projection"}),
        (b"rater,unit,response\na,1,x\n", set()),
    ],
)
def test_a_table_is_offered_what_its_columns_suggest(admin_client, table, fitting):
    sent = admin_client.post("/admin/tables/", {"file": SimpleUploadedFile("ratings.csv", table)})
    home = sent.json()["url"] if sent.status_code == 200 else sent.url
    assert offered_first(admin_client, f"{home}run/", "For this table") == fitting


def test_a_finished_model_links_to_its_comparison(admin_client, client, florp, stored, load_study, tmp_path):
    def links():
        page = admin_client.get("/admin/studies/small/models/").text
        return [html.unescape(each) for each in re.findall(r'href="([^"]+)">Compare with people', page)]

    study = load_study()
    (tmp_path / "text.txt").write_text("Sentence 1 was seen\n" * 9)
    assert florp("ask", "small", "--model", "trigram", "--train", tmp_path / "text.txt")[0] == 0
    assert links() == []
    simulate(study, 4)
    assert links() == []
    for _ in range(3):
        Person(client).complete()
    (link,) = links()
    settings = admin_client.get(link).context["setup"]["value"]
    assert settings == {"analysis": "human_vs_model", "models": ["trigram"]}
    assert admin_client.post(link, settings, content_type="application/json").status_code == 200
    run_jobs()
    assert study.results.filter(analysis="human_vs_model"), list(Job.objects.values_list("message"))
