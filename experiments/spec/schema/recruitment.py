"""Where participants come from, and what they get at the end. Each platform is one class."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializationInfo,
    StringConstraints,
    field_serializer,
    field_validator,
    model_validator,
)

from analysis.base import Declaration
from analysis.errors import InvalidValue, fault_message
from analysis.messages import Message
from analysis.pydantic_faults import Fault, InvalidDeclaration, key_named

Outcome = Literal["completed", "screened_out", "declined"]
FOR_THE_LOG = {"hide_secrets": True}
"""Pass this as the context of `model_dump` to leave secrets out."""
SONA_CREDIT_PATH = "/services/SonaAPI.svc/WebstudyCredit"
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _parameter_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,60}", name):
        raise InvalidValue(
            "a parameter's name has only letters, digits and underscores, such as pid.", code="bad_parameter"
        )
    return name


def _web_address(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/?#{}]+\S*", url := url.strip(), re.IGNORECASE):
        raise InvalidValue(
            "should be a whole address that starts with https://, and has no spaces.", code="bad_address"
        )
    return url


Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Words = Annotated[list[Word], BeforeValidator(_as_list)]
Parameter = Annotated[str, AfterValidator(_parameter_name)]
Address = Annotated[str, AfterValidator(_web_address)]


class Platform(Declaration):
    platform: str
    completion_code: Word | None = None
    """The code shown to everyone who finishes, even if they are then excluded."""
    screened_out_code: Word | None = None
    """The code shown to people who are screened out."""
    declined_code: Word | None = None
    """The code shown to people who do not consent."""
    id_parameter: Parameter | None = None
    """The parameter of the link that holds the person's id."""
    require_id: bool = False
    """Turn away anyone whose link has no id."""

    @model_validator(mode="before")
    @classmethod
    def _keys_are_this_platforms(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        faults = []
        for key in data:
            owners = [name for name, each in PLATFORMS.items() if key in each.model_fields]
            if owners and key not in cls.model_fields:
                ours = cls.model_fields["platform"].default
                message = fault_message(
                    "this key goes with {key platform:{owners}}, not {ours}. Remove it.",
                    code="key_of_other_platform",
                    owners=" or ".join(owners),
                    ours=ours,
                )
                faults.append(Fault((key,), message))
        if faults:
            raise InvalidDeclaration(faults)
        return {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}

    @model_validator(mode="after")
    def _parameters_differ(self) -> Self:
        names = [name.lower() for name in self.parameters().values()]
        if len(set(names)) < len(names):
            raise InvalidValue(
                "two parameters of the link have the same name. Rename one.", code="parameter_twice"
            )
        return self

    def parameters(self) -> dict[str, str]:
        """The link's parameters, by the id that each holds: person, submission or project."""
        return {"person": self.id_parameter} if self.id_parameter else {}

    def placeholders(self) -> dict[str, str]:
        """Return the text that the recruiter replaces in the link, by parameter."""
        return {}

    def ids_are_guessable(self) -> bool:
        return False

    def code(self, outcome: str) -> str | None:
        codes = {"screened_out": self.screened_out_code, "declined": self.declined_code}
        return self.completion_code if outcome == "completed" else codes.get(outcome)

    def redirect(self, outcome: str, person_id: str) -> str | None:
        return None

    def way_back(self) -> str | None:
        """The recruiter's site, for someone who cannot take part."""
        return None

    def cautions(self, outcomes: list[Outcome]) -> list[str]:
        """Warn of what is likely to go wrong in a study that can have these outcomes."""
        return []


class KnowsPeople(Platform):
    """A platform on which a person has the same id every time."""

    exclude_studies: Words = []
    """The slugs of earlier studies whose participants are turned away."""
    lists_per_person: int = Field(default=1, ge=1, le=10_000)
    """How many lists one person may take. No two of them share an item."""


class Redirecting(KnowsPeople):
    completion_url: Address | None = None
    """The address to send people to when they finish. `{id}` is replaced by their id."""
    screened_out_url: Address | None = None
    """The address to send people to when they are screened out."""
    declined_url: Address | None = None
    """The address to send people to when they do not consent."""

    def redirect(self, outcome: str, person_id: str) -> str | None:
        urls = {"screened_out": self.screened_out_url, "declined": self.declined_url}
        url = self.completion_url if outcome == "completed" else urls.get(outcome)
        return url and url.replace("{id}", quote(person_id, safe=""))


class Link(Redirecting):
    platform: Literal["link"] = "link"
    """Anyone who has the study's link can take part."""
    guessable_ids: bool = False
    """Set this if ids are easy to guess, like student numbers. Resuming then needs the same browser."""
    shared_computers: bool = True
    """If the link has no id, the last page offers a fresh start for the next person at the computer."""

    @model_validator(mode="after")
    def _has_the_ids_it_needs(self) -> Self:
        needing = ["require_id", "guessable_ids", "exclude_studies", "lists_per_person"]
        keys = [key for key in needing if getattr(self, key) != Link.model_fields[key].default]
        keys += [key for key, value in self if key.endswith("_url") and "{id}" in (value or "")]
        if keys and not self.id_parameter:
            message = fault_message(
                "this needs to know who a person is. Add {key id_parameter:id}, and put ?id=… in the link.",
                code="needs_id",
            )
            raise InvalidDeclaration([Fault((key,), message) for key in keys])
        return self

    def parameters(self) -> dict[str, str]:
        return super().parameters() | ({"submission": "round"} if self.lists_per_person > 1 else {})

    def placeholders(self) -> dict[str, str]:
        return {self.id_parameter: "{id}"} if self.id_parameter else {}

    def ids_are_guessable(self) -> bool:
        return self.guessable_ids


class Connect(Redirecting):
    platform: Literal["connect"] = "connect"
    """Recruit on CloudResearch Connect."""
    id_parameter: Parameter = "participantId"
    """The parameter of the link that holds the person's id."""
    submission_parameter: Parameter = "assignmentId"
    """The parameter that holds the assignment's id."""
    study_parameter: Parameter = "projectId"
    """The parameter that holds the project's id."""

    def way_back(self) -> str | None:
        return "https://connect.cloudresearch.com/"

    @model_validator(mode="after")
    def _only_finishers_complete(self) -> Self:
        message = fault_message(
            "Connect keeps this address for people who finish. Use a partial-completion redirect.",
            code="completion_url_reused",
        )
        for key in ("screened_out_url", "declined_url"):
            if self.completion_url and getattr(self, key) == self.completion_url:
                raise InvalidDeclaration([Fault((key,), message)])
        return self

    def parameters(self) -> dict[str, str]:
        return super().parameters() | {
            "submission": self.submission_parameter,
            "project": self.study_parameter,
        }

    def cautions(self, outcomes: list[Outcome]) -> list[str]:
        return [
            Message(
                "Whoever {happened} has no way back to Connect. Add {key} to {key recruitment}.",
                code="no_way_back",
                happened=_HAPPENED[each],
                key=key_named(f"{_KEY[each]}_url"),
            )
            for each in outcomes
            if not (self.code(each) or self.redirect(each, ""))
        ]


class Prolific(KnowsPeople):
    platform: Literal["prolific"] = "prolific"
    """Recruit on Prolific."""
    id_parameter: Parameter = "PROLIFIC_PID"
    """The parameter of the link that holds the person's id."""
    submission_parameter: Parameter = "SESSION_ID"
    """The parameter that holds the submission's id."""
    study_parameter: Parameter = "STUDY_ID"
    """The parameter that holds Prolific's id for the study."""
    study_id: Words = []
    """Prolific's id for the study, or several. By default Florp takes them from participants' links."""
    signed_url: bool = False
    """Admit only links that Prolific has signed (its "secure external URL")."""
    refill: bool = False
    """Add places on Prolific automatically until the lists are full, up to `max_participants`."""

    @field_validator("completion_code", "screened_out_code", "declined_code")
    @classmethod
    def _a_pasted_redirect_holds_its_code(cls, code: str) -> str:
        return found[1] if (found := re.search(r"^https?://.*[?&]cc=(\w+)", code)) else code

    def parameters(self) -> dict[str, str]:
        return super().parameters() | {
            "submission": self.submission_parameter,
            "project": self.study_parameter,
        }

    def placeholders(self) -> dict[str, str]:
        return {
            self.id_parameter: "{{%PROLIFIC_PID%}}",
            self.study_parameter: "{{%STUDY_ID%}}",
            self.submission_parameter: "{{%SESSION_ID%}}",
        }

    def way_back(self) -> str | None:
        return "https://app.prolific.com/"

    def redirect(self, outcome: str, person_id: str) -> str | None:
        code = self.code(outcome)
        return code and f"https://app.prolific.com/submissions/complete?{urlencode({'cc': code})}"

    def cautions(self, outcomes: list[Outcome]) -> list[str]:
        return [
            Message(
                "Whoever {happened} gets no code for Prolific. Add {key} to {key recruitment}, or let Florp "
                "make the draft on Prolific.",
                code="no_way_back",
                happened=_HAPPENED[each],
                key=key_named(f"{_KEY[each]}_code"),
            )
            for each in outcomes
            if not self.code(each)
        ]


class Sona(Platform):
    platform: Literal["sona"] = "sona"
    """Recruit from a Sona participant pool."""
    id_parameter: Parameter = "survey_code"
    """The parameter of the link that holds Sona's survey code."""
    credit_url: str | None = Field(default=None, repr=False)
    """The whole completion URL that Sona shows for the study. It contains a secret token."""
    credit_for: Annotated[list[Outcome], BeforeValidator(_as_list)] = ["completed"]
    """The outcomes that earn credit."""

    @field_validator("credit_url")
    @classmethod
    def _as_the_servers_address(cls, url: str) -> str:
        """Turn either of Sona's completion URLs into the server-side one, without the survey code."""
        parts = urlsplit(_web_address(url).replace("&amp;", "&"))
        query = {name.lower(): value for name, value in parse_qsl(parts.query)}
        if missing := [name for name in ("experiment_id", "credit_token") if name not in query]:
            raise InvalidValue(
                "this has no {part}. Copy the whole completion URL from Sona.",
                code="incomplete_credit_url",
                part=missing[0],
            )
        if parts.scheme != "https" and parts.hostname not in LOOPBACK:
            raise InvalidValue(
                "this holds a secret, so it should start with https://.", code="credit_url_not_https"
            )
        kept = urlencode({name: query[name] for name in ("experiment_id", "credit_token")})
        return f"{parts.scheme}://{parts.netloc}{SONA_CREDIT_PATH}?{kept}"

    @field_serializer("credit_url")
    def _without_its_token(self, url: str | None, info: SerializationInfo) -> str | None:
        return f"{url.rpartition('=')[0]}=…" if url and info.context == FOR_THE_LOG else url

    def placeholders(self) -> dict[str, str]:
        return {self.id_parameter: "%SURVEY_CODE%"}

    def way_back(self) -> str | None:
        return self.credit_url and f"{self.credit_url.partition(SONA_CREDIT_PATH)[0]}/"

    def ids_are_guessable(self) -> bool:
        return True

    def cautions(self, outcomes: list[Outcome]) -> list[str]:
        caution = Message(
            "Nobody gets credit on Sona until {key recruitment} has {key credit_url}.", code="no_credit_url"
        )
        return [] if self.credit_url else [caution]


class Invitation(Platform):
    """Each person gets a link of their own, and keeps their place for as long as they take."""

    platform: Literal["invitation"] = "invitation"
    """Only people whom you invite can take part."""

    @model_validator(mode="after")
    def _needs_no_ids(self) -> Self:
        if self.id_parameter or self.require_id:
            raise InvalidValue(
                "an invitation says who a person is. Remove {key id_parameter} and {key require_id}.",
                code="invitation_with_id",
            )
        return self


_HAPPENED = {"completed": "finishes", "screened_out": "is screened out"}
_KEY = {"completed": "completion", "screened_out": "screened_out"}
PLATFORMS: dict[str, type[Platform]] = {
    "link": Link,
    "prolific": Prolific,
    "sona": Sona,
    "connect": Connect,
    "invitation": Invitation,
}


def _a_link_by_default(data: Any) -> Any:
    return data | {"platform": "link"} if isinstance(data, dict) and data.get("platform") is None else data


Recruitment = Annotated[
    Link | Prolific | Sona | Connect | Invitation,
    Field(discriminator="platform"),
    BeforeValidator(_a_link_by_default),
]
