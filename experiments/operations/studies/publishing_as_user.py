"""Loading a study for a user, who may reach only some studies. The command line may reach all."""

from typing import Any

from django.db import transaction

from analysis.errors import fault_message
from analysis.pydantic_faults import Fault, InvalidDeclaration
from experiments.models.study import Study
from experiments.models.team import Membership, Role
from experiments.operations import media_store
from experiments.operations.access import Right, may_create_studies, studies_for
from experiments.operations.places.assigning_lists import limit_of
from experiments.operations.recruiting.connecting import connect_if_unconnected
from experiments.operations.recruiting.tokens import may_spend
from experiments.operations.refusals import Forbidden, Refusal
from experiments.operations.results.second_tables import table_faults
from experiments.operations.studies.publishing import Loaded, load
from experiments.operations.study_lock_and_log import locked
from experiments.spec.build.design import Design
from experiments.spec.credit_token import credit_token_faults
from experiments.spec.schema.recruitment import Prolific

TAKEN = Fault(("slug",), fault_message("another study has this name. Choose another.", code="slug_taken"))


def require_author(user: Any) -> None:
    if not may_create_studies(user):
        raise Forbidden("Your account cannot create studies. Ask whoever runs this Florp.")


def faults_for(user: Any, design: Design, study: Study | None) -> list[Fault]:
    """Return the faults that a valid design has for this user and study. `study` is None for a new one."""
    faults, spec = [], design.spec
    message: str
    if study is None and Study.objects.filter(slug=spec.slug).exists():
        faults.append(TAKEN)
    if study is not None and study.slug != spec.slug:
        message = fault_message(
            "links and data depend on the name '{slug}'. For another, duplicate the study.",
            code="slug_changed",
            slug=study.slug,
        )
        faults.append(Fault(("slug",), message))
    faults += credit_token_faults(design, study.spec if study else None)
    # `exclude_studies` reveals who took the other study, so it needs the right to see that study's ids.
    named = set(getattr(spec.recruitment, "exclude_studies", ()))
    named -= set(getattr(study and study.spec.recruitment, "exclude_studies", ()))
    known = studies_for(user, Right.IDENTIFY).filter(slug__in=named).exclude(slug=spec.slug)
    for slug in sorted(named - set(known.values_list("slug", flat=True))):
        message = fault_message(
            "you are no owner or editor of another study named '{slug}'.", code="no_such_study", slug=slug
        )
        faults.append(Fault(("recruitment", "exclude_studies"), message))
    if _may_spend_more(design, study) and not may_spend(user, study):
        message = (
            "this spends money on Prolific. Only someone who may send the study's payments "
            "can turn it on, or raise the limit while it is on."
        )
        faults.append(Fault(("recruitment", "refill"), message))
    # Other settings can reveal other data from a second table, so an edited analysis is checked again.
    for place, planned in enumerate(spec.analyses):
        if study is None or planned not in study.spec.analyses:
            faults += table_faults(user, planned, ("analyses", place))
    return faults


def _may_spend_more(design: Design, study: Study | None) -> bool:
    new, old = design.spec.recruitment, study and study.spec.recruitment
    if not (isinstance(new, Prolific) and new.refill):
        return False
    if not (study and isinstance(old, Prolific) and old.refill and old.study_id == new.study_id):
        return True
    return limit_of(design.spec, len(design.lists)) > limit_of(study.spec, study.version.lists.count())


def create(user: Any, design: Design, *, open: bool = False) -> Loaded:
    require_author(user)
    media_store.store(design.media)
    with transaction.atomic():
        if faults := faults_for(user, design, None):
            raise InvalidDeclaration(faults)
        loaded = load(design, open=open, by=user.get_username())
        # Someone else took the name a moment ago. Raising undoes the load.
        if not loaded.is_new:
            raise InvalidDeclaration([TAKEN])
        Membership.objects.create(study=loaded.study, user=user, role=Role.OWNER)
        connect_if_unconnected(loaded.study, user)
        return loaded


def update(
    user: Any,
    study: Study,
    design: Design,
    *,
    revision: int,
    open: bool = False,
    reset_quotas: bool = False,
    correction: bool = False,
) -> Loaded:
    """`revision` is the one that the user began from."""
    media_store.store(design.media)
    with locked(study) as study:
        if study.revision != revision:
            detail = "Someone else has changed this study since you began. Look at their changes first."
            raise Refusal("edited_elsewhere", detail, revision=study.revision)
        if faults := faults_for(user, design, study):
            raise InvalidDeclaration(faults)
        return load(
            design, open=open, reset_quotas=reset_quotas, correction=correction, by=user.get_username()
        )
