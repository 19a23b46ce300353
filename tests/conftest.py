import gc
import math

import pytest

from tests.deployment import read_csv
from tests.studies import write_study
from tests.warm_python import import_lemminflect_alone

pytest_plugins = ["tests.scheduling", "tests.skips"]


def pytest_collection():
    gc.disable()


@pytest.fixture(scope="session", autouse=True)
def lemminflect():
    import_lemminflect_alone()


def pytest_collection_finish():
    """What has been imported stays, so the garbage collector need not walk it again and again."""
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()


@pytest.fixture(autouse=True)
def no_progress_reports(monkeypatch):
    """Its thread cannot see into a test's transaction, and would take a long job for a cancelled one."""
    monkeypatch.setattr("experiments.operations.jobs.running.REPORT_SECONDS", 3600)


@pytest.fixture(autouse=True)
def memory_is_kept(monkeypatch):
    """This process is always large, so each job would end by searching it for memory to give back."""
    monkeypatch.setattr("experiments.operations.jobs.limits.WORTH_FREEING", math.inf)


@pytest.fixture
def load_study(db, tmp_path):
    """Writes the small study with these keys and files, and loads it. It is opened unless `open` is false."""
    from experiments.operations.studies.publishing import load
    from experiments.spec.build.design import read_design

    def load_study(files=None, *, open=True, reset_quotas=False, **keys):
        folder = write_study(tmp_path / keys.get("slug", "small"), files, **keys)
        return load(read_design(folder), open=open, reset_quotas=reset_quotas).study

    return load_study


@pytest.fixture
def exported():
    """A study's judgments table, as the rows of its CSV."""
    from experiments.models.study import Study
    from experiments.operations.judgments.filtered_export import export_judgments

    def exported(study, **options):
        return read_csv(b"".join(export_judgments(Study.objects.get(pk=study.pk), "csv", **options)).decode())

    return exported


@pytest.fixture
def researcher(admin_user):
    """A test client with an administrator's API token."""
    from django.test import Client

    from experiments.operations.accounts.api_tokens import issue_token

    return Client(headers={"Authorization": f"Token {issue_token(admin_user.username)}"})


@pytest.fixture
def florp(capfd):
    """Runs the command in this process, and gives its exit status, standard output and standard error."""
    from florp.cli.main import main

    def florp(*arguments):
        with pytest.raises(SystemExit) as end:
            main([str(each) for each in arguments])
        out, err = capfd.readouterr()
        code = end.value.code
        return (1, out, err + code) if isinstance(code, str) else (code or 0, out, err)

    return florp


@pytest.fixture
def stored(db, monkeypatch):
    """For commands that use the database, which the tests have migrated already."""
    monkeypatch.setattr("annotation_site.startup.start", lambda: None)


@pytest.fixture
def member(django_user_model):
    """A client signed in with this role in the study, or with None as staff who have no part in it."""
    from django.test import Client

    from experiments.models.team import Membership

    def member(study, role):
        user, _ = django_user_model.objects.get_or_create(username=role or "outsider", is_staff=True)
        if role:
            Membership.objects.create(study=study, user=user, role=role)
        client = Client()
        client.force_login(user)
        client.user = user
        return client

    return member
