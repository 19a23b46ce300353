"""Applying a study's rules and a researcher's decisions, and storing the verdicts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from analysis.base import Context
from experiments.models.job import Job
from experiments.models.participation import Decision, Participation, Status
from experiments.models.study import Study
from experiments.operations.participations import numbered
from experiments.operations.recruiting.people import with_pseudonyms
from experiments.operations.refusals import Invalid, Refusal
from experiments.operations.scheduling import data_changed, queue_analyses
from experiments.operations.studies import locked, log_change

VERDICT_FIELDS = ["excluded", "exclusion_reason", "excluded_trials"]
LONGEST_REASON = 1000


@dataclass
class Verdict:
    excluded: bool = False
    exclusion_reason: str = ""
    excluded_trials: dict[str, str] = field(default_factory=dict)


def validation_job(job: Job, context: Context) -> None:
    validate_if_due(job.study, context)
    queue_analyses(Study.objects.get(pk=job.study.pk))


def validate_if_due(study: Study, context: Context | None = None) -> None:
    """Every verdict is worked out afresh from the answers, so running this twice does no harm."""
    study = Study.objects.get(pk=study.pk)
    if not study.awaits_validation:
        return
    changes, verdicts = study.changes_to_validate, defaultdict[int, Verdict](Verdict)
    # The rules are about people's attention, and a model's mistakes are its result.
    finished = study.participations.filter(status=Status.COMPLETED).exclude(source="model")
    for source in set(finished.values_list("source", flat=True)) if study.spec.validation else ():
        verdicts.update(_apply_rules(study, source, context or Context()))
    with locked(study) as study:
        # Another worker may have stored verdicts that rest on more.
        if changes > study.changes_validated:
            Participation.objects.bulk_update(list(_altered(study, verdicts)), VERDICT_FIELDS, 200)
            Study.objects.filter(pk=study.pk).update(changes_validated=changes)


def _apply_rules(study: Study, source: str, context: Context) -> dict[int, Verdict]:
    """Each source is its own sample, so that simulated or imported data never costs a person their place."""
    from analysis.runner import run_analysis
    from analysis.selection import NothingToAnalyse, Selection
    from experiments.operations.designs import design_of
    from experiments.operations.judgments import judgments_frame

    table = judgments_frame(study, [source], distinct_lists=True)
    context, verdicts = replace(context, study=design_of(study)), defaultdict[int, Verdict](Verdict)
    try:
        result = run_analysis("validation", table, {}, selection=Selection(sources=[source]), context=context)
    except NothingToAnalyse:
        return {}
    for row in result.tables["excluded"].to_dict("records"):
        verdicts[int(row["participation"])] = Verdict(True, f"{row['rule']}: {row['reason']}")
    for row in result.tables["excluded_trials"].to_dict("records"):
        trials = verdicts[int(row["participation"])].excluded_trials
        trials[str(int(row["position"]))] = f"{row['rule']}: {row['reason']}"
    return verdicts


def _altered(study: Study, verdicts: defaultdict[int, Verdict]) -> Iterator[Participation]:
    # Read under the lock, a decision holds even if it was made while the rules ran.
    for decision in Decision.objects.filter(participation__study=study).select_related("participation"):
        verdict = verdicts[decision.participation.number]
        verdict.excluded, verdict.exclusion_reason = decision.excluded, _reason_for(decision)
    # Someone who withdrew while the rules ran keeps no verdict, since its reason describes their answers.
    for participation in study.participations.filter(withdrawn_at=None).only(
        "number", "study", *VERDICT_FIELDS
    ):
        verdict = verdicts[participation.number]
        if any(getattr(participation, name) != getattr(verdict, name) for name in VERDICT_FIELDS):
            vars(participation).update(vars(verdict))
            yield participation


def _reason_for(decision: Decision) -> str:
    return f"researcher: {decision.reason}" if decision.excluded else ""


def decision_heading(number: int, excluded: bool) -> str:
    """What stands before the reason in the log."""
    return f"{'Excluded' if excluded else 'Included'} participation {number}: "


def decide(study: Study, number: int, *, excluded: bool | None, reason: str, by: str = "") -> None:
    """Overrule the rules for one participation, or with None leave it to them again."""
    if excluded is not None and not (reason := reason.strip()):
        raise Invalid("invalid", "A decision needs a reason, which goes into the report.")
    if len(reason) > LONGEST_REASON or "\0" in reason:
        raise Invalid("invalid", f"A reason is plain text of at most {LONGEST_REASON:,} characters.")
    reason = with_pseudonyms(study, reason)
    with locked(study) as study:
        participation = numbered(study, number)
        if participation.withdrawn_at:
            raise Refusal("withdrawn", f"Participation {number} was withdrawn, and has no answers to judge.")
        Decision.objects.filter(participation=participation).delete()
        if excluded is None:
            log_change(study, f"Left participation {number} to the rules.", by)
        else:
            decision = Decision.objects.create(
                participation=participation, excluded=excluded, reason=reason, by=by
            )
            participation.excluded, participation.exclusion_reason = excluded, _reason_for(decision)
            participation.save(update_fields=["excluded", "exclusion_reason"])
            log_change(study, decision_heading(number, excluded) + reason, by)
        data_changed(study, revalidate=True)
