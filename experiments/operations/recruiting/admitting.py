"""Identifying a visitor from a recruiter's link, and deciding whether they may take part."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

from django.db.models import BooleanField, Exists, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL

from experiments.models.participation import UNPAID, Answer, Participation, Status
from experiments.models.prepared_sql import insert, prepared
from experiments.models.recruit import Recruit
from experiments.models.study import Study
from experiments.operations.places.assigning_lists import Places
from experiments.operations.recruiting.disjoint_lists import lists_left
from experiments.operations.recruiting.identity import Identity, identity_in
from experiments.operations.recruiting.people import may_take_another, participations_of
from experiments.operations.recruiting.polling import poll_before_refusing, start_polling
from experiments.operations.refusals import Refusal
from experiments.spec.schema.page_words import WORDS
from experiments.spec.schema.recruitment import KnowsPeople, Prolific


@prepared
def _with_key(study: int, key_digest: str) -> QuerySet[Participation]:
    # SQLite uses the index only if its condition is in the query's own text.
    is_indexed = RawSQL("NOT (key_digest = '')", [], BooleanField())
    return Participation.objects.filter(is_indexed, study=study, key_digest=key_digest)


@dataclass(frozen=True)
class Admission:
    pseudonym: str = ""
    """The person's existing pseudonym, if they have taken part before."""
    barred_lists: Collection[int] = ()


class Visitor:
    """Create it before locking the study, as it may call Prolific. Call its methods in order, locked."""

    def __init__(self, study: Study, params: Mapping[str, str], key_digest: str) -> None:
        self.key_digest, self.recruitment = key_digest, study.spec.recruitment
        self.identity = Identity()
        self._earlier: list[Participation] = []
        if not isinstance(self.recruitment, Prolific):
            self.identity = identity_in(params, self.recruitment)
        # A key is enough to resume, even if the link's signature has expired.
        elif self._by_key(study) is None:
            self.identity = _prolific_identity(study, self.recruitment, params)
            poll_before_refusing(study, self.identity.person)

    def _by_key(self, study: Study) -> Participation | None:
        for participation in _with_key(study.pk, self.key_digest):
            participation.study = study
            return participation
        return None

    def resumable(self, study: Study) -> Participation | None:
        if by_key := self._by_key(study):
            return by_key
        self._earlier = participations_of(study, self.identity.person)
        if not self._earlier or self.recruitment.ids_are_guessable():
            return None
        if own := self._with_this_submission():
            return own
        latest = self._earlier[-1]
        if latest.status == Status.STARTED and self.identity.submission:
            # The work will be paid under the new submission, so the old one's status no longer matters.
            Recruit.objects.filter(participation=latest).update(
                recruiter_status="", return_requested=False, finding="", **self._submission_fields()
            )
            return latest
        return None if self._asks_for_another() else latest

    def _with_this_submission(self) -> Participation | None:
        submission = self.identity.submission
        matching = (each for each in reversed(self._earlier) if each.recruit.submission_id == submission)
        return next(matching, None) if submission else None

    def _asks_for_another(self) -> bool:
        """A new submission id asks for the next list. The same one, or none, is a reload."""
        allows_several = isinstance(self.recruitment, KnowsPeople) and self.recruitment.lists_per_person > 1
        has_worked = self._earlier[-1].status in (Status.COMPLETED, *UNPAID)
        is_new = bool(self.identity.submission) and not self._with_this_submission()
        return allows_several and has_worked and is_new

    def admit(self, study: Study) -> Admission:
        if self.recruitment.require_id and not self.identity.person:
            raise Refusal("no_id", WORDS["no_id"])
        if self._took_an_excluded_study():
            raise Refusal("took_earlier_study", WORDS["took_earlier_study"])
        if not self._earlier:
            return Admission()
        latest, allowed = self._earlier[-1], set[int]()
        if may_take_another(study, self._earlier):
            if latest.status == Status.STARTED:
                allowed = self._start_again(study, latest)
            elif self._asks_for_another():
                allowed = lists_left(study.version, self._earlier)
        if not allowed:
            raise Refusal("already_took_part", WORDS["already_took_part"])
        return Admission(
            latest.participant, set(study.version.lists.values_list("number", flat=True)) - allowed
        )

    def _start_again(self, study: Study, unfinished: Participation) -> set[int]:
        """Return the lists for someone with a guessable id and no key, who may not be the id's owner."""
        Participation.objects.filter(pk=unfinished.pk).update(holding=False)
        places = Places(study)
        left = lists_left(study.version, (each for each in self._earlier if each.status != Status.STARTED))
        # On the same list, they meet no item in a second condition.
        same = {
            each.number
            for each in places.lists
            if each.id == unfinished.stimulus_list_id and each.load.total < places.quota
        }
        return same & left or left

    def _took_an_excluded_study(self) -> bool:
        """Whether they saw trials of a study in `exclude_studies`. Consent and screeners do not count."""
        if not (isinstance(self.recruitment, KnowsPeople) and self.recruitment.exclude_studies):
            return False
        trials = Answer.objects.filter(participation=OuterRef("pk")).exclude(stimulus__kind="questionnaire")
        theirs = Participation.objects.filter(
            study__slug__in=self.recruitment.exclude_studies, recruit__person_id=self.identity.person
        ).exclude(recruit__platform="sona")
        return theirs.filter(Q(status=Status.COMPLETED) | Exists(trials)).exists()

    def _submission_fields(self) -> dict[str, str]:
        return {"submission_id": self.identity.submission, "project_id": self.identity.project}

    def record(self, participation: Participation) -> None:
        if self.identity.person:
            recruit = Recruit(
                participation=participation,
                platform=self.recruitment.platform,
                person_id=self.identity.person,
                **self._submission_fields(),
            )
            insert(recruit)
            start_polling(participation.study)


def check_link_on_arrival(study: Study, params: Mapping[str, str]) -> None:
    """Check a signed link on arrival, as its signature lasts two minutes. Faults are reported at Start."""
    recruitment = study.spec.recruitment
    if isinstance(recruitment, Prolific) and recruitment.signed_url and "prolific_token" in params:
        with suppress(Refusal):
            _prolific_identity(study, recruitment, params)


def _prolific_identity(study: Study, recruitment: Prolific, params: Mapping[str, str]) -> Identity:
    if not recruitment.signed_url:
        return identity_in(params, recruitment)
    # This import loads a cryptography library, which few studies need.
    from experiments.operations.recruiting.signed_links import signed_identity

    return signed_identity(study, recruitment, params)
