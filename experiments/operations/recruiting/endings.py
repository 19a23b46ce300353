"""What a person gets when their participation ends."""

from dataclasses import dataclass
from urllib.parse import urlencode

from experiments.models.participation import Participation


@dataclass(frozen=True)
class Ending:
    status: str
    code: str | None
    redirect: str | None


def ending_of(participation: Participation) -> Ending:
    recruitment = participation.study.spec.recruitment
    codes = {
        "completed": recruitment.completion_code,
        "screened_out": recruitment.screened_out_code,
        "declined": recruitment.declined_code,
    }
    code, redirect = codes.get(participation.status), None
    if code and recruitment.platform == "prolific":
        redirect = f"https://app.prolific.com/submissions/complete?{urlencode({'cc': code})}"
    return Ending(participation.status, code, redirect)


def participation_ended(participation: Participation) -> None:
    """Called once, in the transaction that ends it."""
