"""Who is at the door, as far as a recruiter's link tells."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from experiments.models.participation import Participation
from experiments.models.recruit import Recruit
from experiments.models.study import Study


@dataclass(frozen=True)
class Admission:
    pseudonym: str = ""
    """The one that this person has already, if they took another list."""
    barred_lists: Collection[int] = ()


class Visitor:
    """Made before the study is locked, so it may call out. The methods run under the lock."""

    def __init__(self, study: Study, params: Mapping[str, str], key_digest: str) -> None:
        self.key_digest, self.platform = key_digest, study.spec.recruitment.platform
        person_id = params.get("PROLIFIC_PID", "").strip() if self.platform == "prolific" else ""
        self.person_id = "" if "{{" in person_id else person_id[:200]

    def resumable(self, study: Study) -> Participation | None:
        by_key = study.participations.filter(key_digest=self.key_digest).first() if self.key_digest else None
        if by_key or not self.person_id:
            return by_key
        return study.participations.filter(recruit__person_id=self.person_id).first()

    def admit(self, study: Study) -> Admission:
        return Admission()

    def record(self, participation: Participation) -> None:
        if self.person_id:
            Recruit.objects.create(
                participation=participation, platform=self.platform, person_id=self.person_id
            )
