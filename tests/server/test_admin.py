import pytest
from django.contrib import admin
from django.test import Client
from django.urls import reverse

from annotation_site.sign_in import sign_in_path
from experiments.operations.api_tokens import issue_token
from experiments.operations.jobs.running import work_through
from experiments.operations.scheduling import request_analysis
from experiments.spec.schema import PlannedAnalysis
from tests.studies import Person

MARKUP = "<script>alert(1)</script>"


def test_every_page_opens_and_keeps_text_as_text(client, admin_client, load_study):
    study = load_study(title=MARKUP)
    people = [Person(client) for _ in range(3)]
    for rating, person in enumerate(people):
        person.complete(lambda step, rating=rating: 1 + (len(step["text"]) + rating) % 7)
    issue_token("admin")
    request_analysis(study, PlannedAnalysis(analysis="agreement", name=MARKUP))
    work_through("quick")
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        urls = [reverse(f"{name}_changelist")]
        urls += [reverse(f"{name}_change", args=[row.pk]) for row in model.objects.order_by("pk")[:1]]
        for url in urls:
            page = admin_client.get(url)
            assert page.status_code == 200, url
            assert MARKUP not in page.text and people[0].token not in page.text, url
    result = study.results.get()
    figure = admin_client.get(
        reverse("admin:result-file", args=[result.pk, f"{min(result.content['figures'])}.svg"])
    )
    assert figure["Content-Type"] == "image/svg+xml"
    export = reverse("admin:export", args=[study.pk, "csv"])
    assert b"".join(admin_client.get(export).streaming_content).count(b"\n") == 19
    assert Client().get(export).status_code == 302


@pytest.mark.parametrize("action", ["delete", "change"])
def test_answers_cannot_be_edited(client, admin_client, load_study, action):
    load_study()
    person = Person(client)
    person.answer((1, 4))
    url = reverse(f"admin:experiments_answer_{action}", args=[person.row.answers.get().pk])
    assert admin_client.post(url, {"post": "yes", "response": "5"}).status_code == 403


def test_a_sign_in_link_works_once(admin_user):
    path = sign_in_path(admin_user)
    assert Client().get(path, follow=True).request["PATH_INFO"] == "/admin/"
    assert Client().get(path, follow=True).request["PATH_INFO"] == "/admin/login/"
