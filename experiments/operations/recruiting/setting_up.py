"""Checking recruitment when a study is loaded, and what the researcher must then tell the recruiter."""

from urllib.parse import urlsplit

from django.conf import settings

from analysis.errors import FlorpError, suggestion
from experiments.models.study import Study
from experiments.operations.recruiting.disjoint_lists import has_disjoint_lists
from experiments.operations.recruiting.endings import drafted_codes
from experiments.operations.recruiting.polling import start_polling
from experiments.operations.recruiting.sona import queue_credit
from experiments.operations.recruiting.tokens import token_of
from experiments.spec.files.folder import STUDY_FILE
from experiments.spec.schema.blocks import QuestionnaireBlock
from experiments.spec.schema.recruitment import LOOPBACK, Invitation, KnowsPeople, Link, Prolific
from experiments.spec.schema.study import StudySpec


def study_loaded(study: Study) -> None:
    """Refuse settings that cannot work, and retry failed calls. Called in the transaction that loads."""
    if isinstance(recruitment := study.spec.recruitment, KnowsPeople):
        _check_excluded_studies(study, recruitment)
        if recruitment.lists_per_person > 1 and not has_disjoint_lists(study.version):
            raise FlorpError(
                "{study_file}: recruitment.lists_per_person: every two lists share an item, so nobody "
                "could take a second. Remove this key, or divide the items with {key design:split}.",
                code="no_disjoint_lists",
                study_file=STUDY_FILE,
            )
    queue_credit(study)
    start_polling(study)


def _check_excluded_studies(study: Study, recruitment: KnowsPeople) -> None:
    others = list(Study.objects.exclude(pk=study.pk).order_by("slug").values_list("slug", flat=True))
    for slug in recruitment.exclude_studies:
        if slug not in others:
            fix = suggestion(slug, others) if others else "Load that study first."
            raise FlorpError(
                "{study_file}: recruitment.exclude_studies: this server has no other study '{slug}'. {fix}",
                code="no_such_study",
                study_file=STUDY_FILE,
                slug=slug,
                fix=fix,
            )


def recruiter_link(study: Study) -> str:
    """The link as the recruiter wants it, with its placeholders."""
    query = "&".join(f"{name}={mark}" for name, mark in study.spec.recruitment.placeholders().items())
    return f"{study.link}?{query}" if query else study.link


def what_to_do_with_the_link(study: Study) -> str:
    if not isinstance(recruitment := study.spec.recruitment, Link):
        return f"Paste this into {recruitment.platform.title()} as the study's URL"
    if recruitment.placeholders():
        return "Give each person this link, with their id for {id}"
    return "Give this link to your participants"


def link_is_local(study: Study) -> bool:
    return urlsplit(study.link).hostname in LOOPBACK


def misses_returns(study: Study) -> bool:
    is_on_prolific = isinstance(study.spec.recruitment, Prolific)
    return is_on_prolific and not (settings.FLORP_PROLIFIC_WEBHOOK_SECRET or token_of(study))


def instructions(study: Study) -> list[str]:
    if isinstance(study.spec.recruitment, Invitation):
        return [f"Each annotator needs a link of their own: florp invite {study.slug} NAME"]
    lines = [f"{what_to_do_with_the_link(study)}:\n  {recruiter_link(study)}"]
    if isinstance(study.spec.recruitment, Link):
        return lines if recruiter_link(study) != study.link else []
    if isinstance(stated := study.spec.recruitment, Prolific) and not (
        stated.study_id or drafted_codes(study)
    ):
        lines.append(f"Or let Florp make the draft there: florp prolific {study.slug} --reward AMOUNT")
    if link_is_local(study):
        lines.append("That address works on this computer only. Set FLORP_URL to the server's public one.")
    if misses_returns(study):
        lines.append(
            "To hear of returns, store a Prolific token on your account page or in FLORP_PROLIFIC_TOKEN."
        )
    return lines


def screens_out(spec: StudySpec) -> bool:
    return any(isinstance(block, QuestionnaireBlock) and block.screens_out for block in spec.blocks)


def recruitment_cautions(spec: StudySpec, study: Study | None) -> list[str]:
    """`spec` may be an edit of the study that has not been loaded yet."""
    stated, drafted = spec.recruitment, drafted_codes(study) if study else {}
    found = [
        f"The draft on Prolific was made with the code {code}, but the study gives {own}. "
        "Make sure that Prolific has the same."
        for key, code in drafted.items()
        if (own := getattr(stated, key)) not in (None, code)
    ]
    if drafted and isinstance(stated, Prolific):
        return found
    return stated.cautions(["completed", "screened_out"] if screens_out(spec) else ["completed"])


def cautions(study: Study) -> list[str]:
    spec, recruitment = study.spec, study.spec.recruitment
    found = recruitment_cautions(spec, study)
    if isinstance(recruitment, KnowsPeople):
        for other in Study.objects.filter(slug__in=recruitment.exclude_studies).order_by("slug"):
            if not (isinstance(theirs := other.spec.recruitment, KnowsPeople) and theirs.id_parameter):
                found.append(
                    f"'{other.slug}' keeps no lasting ids, so its participants cannot be known here."
                )
        if recruitment.lists_per_person > 1 and any(
            r.rule == "first_per_participant" for r in spec.validation
        ):
            found.append("The rule first_per_participant excludes every list after a person's first.")
    return found
