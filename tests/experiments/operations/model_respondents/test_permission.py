"""An endpoint's calls cost the server's owner money."""

from experiments.models.job import Job
from tests.experiments.operations.accounts.test_tokens import with_token


def test_only_those_whom_a_superuser_allows_can_ask_an_endpoint(load_study, member, admin_client, chat):
    def asks(**more):
        body = {"models": ["lab:talker"]} | more
        return script.post("/api/v1/studies/small/models", body, content_type="application/json").status_code

    owner = member(load_study(), "owner")
    script = with_token(owner.user)
    assert (asks(), asks(dry_run=True)) == (403, 200)
    assert "Ask a superuser" in owner.post("/admin/studies/small/models/", {"models": "lab:talker"}).text
    assert not Job.objects.exists()
    admin_client.post(f"/admin/users/{owner.user.pk}/", {"is_active": "on", "may_use_endpoints": "on"})
    assert asks() == 202
