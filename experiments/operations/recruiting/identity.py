"""The ids that a recruiter puts in a study's link."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from experiments.models.recruit import LONGEST_ID
from experiments.operations.refusals import Invalid
from experiments.spec.schema.recruitment import Platform

# Matches an unfilled placeholder such as {{%PROLIFIC_PID%}}, %SURVEY_CODE%, ${e://Field/id}, [id] or <id>,
# also when encoded or decoded once more, and what a script writes for a missing value.
NO_ID = re.compile(
    r".*([{}\ufffd]|%7b).*|%.*%(25)?|\[.*\]|<.*>|null|undefined|none", re.IGNORECASE | re.DOTALL
)


@dataclass(frozen=True)
class Identity:
    person: str = ""
    submission: str = ""  # The recruiter's id for this one participation.
    project: str = ""  # The recruiter's id for the study.


def identity_in(params: Mapping[str, str], recruitment: Platform) -> Identity:
    """Read the ids from a link's parameters, whose names may be in any case."""
    folded = {name.lower(): value for name, value in params.items()}
    ids = {
        role: _id(params.get(name) or folded.get(name.lower(), ""), name)
        for role, name in recruitment.parameters().items()
    }
    return Identity(**ids)


def _id(value: str, parameter: str) -> str:
    value = value.strip()
    if len(value) > LONGEST_ID:
        raise Invalid("invalid", f"This link's {parameter} is longer than {LONGEST_ID} characters.")
    return "" if NO_ID.fullmatch(value) or value == parameter else value
