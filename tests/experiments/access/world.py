"""The people and the rows that the walk asks for. A function marked `@rows` adds ids for rules to name.

They run in order. Each is given the World, with `study`, `users` by role and the `ids` so far. A row that
belongs to a person and not to a study is the owner's.
"""

from types import SimpleNamespace

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from analysis.base import Context
from annotation_site.sign_in_links import sign_in_path
from experiments.models.draft import Draft, DraftFile
from experiments.models.team import Membership, Role
from experiments.operations.accounts.api_tokens import issue_token
from experiments.operations.accounts.invitations import invite
from experiments.operations.accounts.passwords_and_lockout import password_link
from experiments.operations.annotation.cases import all_cases
from experiments.operations.annotation.labels import Labels
from experiments.operations.jobs.scheduling import request_analysis
from experiments.operations.reporting.preregistering import preregister
from experiments.operations.results.analysing import analysis_job
from experiments.operations.results.uploads import add_upload
from experiments.operations.studies.publishing import load
from experiments.operations.validation.verdicts import validate_if_due
from experiments.spec.build.design import read_design
from experiments.spec.schema.study import PlannedAnalysis
from tests.experiments.access.rule import CREATORS, SIGNED_IN
from tests.experiments.operations.annotation.studies import Annotator, snacs, target
from tests.studies import Person, write_study

TITLE = "Private title"
RECRUITER_ID = "8675309"
SONA_TOKEN = "5ec2e75ec2e75ec2e75ec2e75ec2e7aa"
MAKERS = []


def rows(maker):
    MAKERS.append(maker)
    return maker


def _session_of(user):
    client = Client()
    client.force_login(user)
    user.refresh_from_db()
    return client.cookies["sessionid"].value


def make_world(folder, sona):
    """The study `ours`, with one member in each role, and `theirs`, which the outsider owns."""
    users = {
        name: User.objects.create_user(name, is_staff=name in CREATORS, is_superuser=name == "superuser")
        for name in sorted(SIGNED_IN)
    }
    sessions = {name: _session_of(user) for name, user in users.items()}
    recruitment = {"platform": "sona", "credit_url": sona.credit_url(SONA_TOKEN)}
    ours = write_study(
        folder / "ours", slug="ours", title=TITLE, recruitment=recruitment, participants_per_list=3
    )
    study = load(read_design(ours), open=True).study
    theirs = load(read_design(write_study(folder / "theirs", slug="theirs")), open=True).study
    for role in Role.values:
        Membership.objects.create(study=study, user=users[role], role=role)
    Membership.objects.create(study=theirs, user=users["outsider"], role=Role.OWNER)
    world = SimpleNamespace(
        study=study, users=users, sessions=sessions, folder=ours, ids={"slug": study.slug}
    )
    for maker in MAKERS:
        world.ids |= maker(world)
    return world


@rows
def participations(world):
    """Three who finished, and one under way."""
    people = [Person(Client(), "ours", params={"survey_code": f"{RECRUITER_ID}{n}"}) for n in range(4)]
    for offset, person in enumerate(people[:3]):
        person.complete(lambda step, offset=offset: 1 + (len(step["text"]) + offset) % 7)
    world.study.refresh_from_db()
    validate_if_due(world.study)
    return {"token": people[0].token, "number": people[0].row.number, "participation": people[0].row.pk}


def _result(holder, **planned):
    job = request_analysis(holder, PlannedAnalysis(**planned))
    # A worker's heartbeat would wait for this transaction.
    analysis_job(job, Context())
    return holder.results.get(name=job.subject).pk, job.pk


@rows
def results_and_job(world):
    """The planned ones too, or else each report would work them out."""
    world.study.jobs.all().delete()
    _result(world.study, analysis="agreement")
    _, job = _result(world.study, analysis="describe")
    result, _ = _result(world.study, analysis="validation", name="mine")
    registered = preregister(world.study).pk
    return {"result": result, "result_file": "result.json", "job": job, "preregistration": registered}


@rows
def payment(world):
    sent = world.study.payments.create(kind="bonus", state="unknown", project_name=TITLE, cents=50)
    sent.lines.create(participation_id=world.ids["participation"], submission_id=RECRUITER_ID, cents=50)
    return {"payment": sent.pk}


@rows
def drafts(world):
    """The study's own, and one that has no study yet."""
    made = {
        "draft": Draft.objects.create(study=world.study, title=TITLE, based_on=world.study.revision),
        "new_draft": Draft.objects.create(creator=world.users["owner"], title=TITLE),
    }
    for draft in made.values():
        for file in world.folder.iterdir():
            DraftFile.objects.create(draft=draft, path=file.name, content=file.read_bytes())
    return {name: draft.pk for name, draft in made.items()}


@rows
def team_and_account(world):
    owner = world.users["owner"]
    invitation, link = invite(world.study, Role.ANNOTATOR, "", owner)
    issue_token(owner.username)
    links = {"invitation": link, "password": password_link(owner), "sign_in": sign_in_path(owner)}
    return {f"{name}_secret": link.split("/")[-2] for name, link in links.items()} | {
        "invitation": invitation.pk,
        "member": world.study.memberships.get(role=Role.ANALYST).pk,
        "account": owner.pk,
        "api_token": owner.api_tokens.get().pk,
    }


@rows
def annotation(world):
    """A third study with the same team, in which two annotators disagree."""
    keys = snacs()
    folder = write_study(
        world.folder.with_name("corpus"), keys.pop("files"), slug="corpus", title=TITLE, **keys
    )
    study = load(read_design(folder), open=True).study
    for role in Role.values:
        Membership.objects.create(study=study, user=world.users[role], role=role)
    for name, role in (("A1", "Goal"), ("A2", "Path")):
        Annotator(study, name).labels(1, target([3], role))
    basis, secret = next(all_cases(Labels(study))).basis, study.annotators.get(name="A1").secret
    return {"corpus": study.slug, "basis": basis, "annotator_secret": secret}


@rows
def uploaded_table(world):
    table = SimpleUploadedFile(f"{TITLE}.csv", b"rater,unit,response\na,1,x\nb,1,x\na,2,y\nb,2,x\n")
    upload = add_upload(world.users["owner"], table)
    result, job = _result(upload, analysis="agreement", name="mine")
    return {"upload": upload.pk, "upload_result": result, "upload_job": job}
