"""Sona's credit token. It stays on the server when a study's folder is downloaded."""

import re
from dataclasses import replace

from analysis.formats.text import decode
from analysis.messages import Message
from analysis.pydantic_faults import Fault
from experiments.spec.build.design import Design
from experiments.spec.files.folder import STUDY_FILE, Files
from experiments.spec.schema.recruitment import Sona
from experiments.spec.schema.study import StudySpec

HIDDEN = "KEPT-ON-THE-SERVER"
TOKEN = re.compile(r"""(?<=credit_token=)[^\s&#"',}]+""", re.IGNORECASE)


def without_credit_token(files: Files) -> dict[str, bytes]:
    return _with_token(files, HIDDEN)


def with_credit_token(design: Design, stored: StudySpec | None) -> Design:
    """Restore the token when a downloaded folder is loaded into the study that it came from."""
    known = _credit_url(stored) if stored else None
    # The rest of the address has to match, so that the token is never sent anywhere else.
    if not known or TOKEN.sub(HIDDEN, known) != _credit_url(design.spec):
        return design
    recruitment = design.spec.recruitment.model_copy(update={"credit_url": known})
    spec = design.spec.model_copy(update={"recruitment": recruitment})
    return replace(design, spec=spec, files=_with_token(design.files, TOKEN.findall(known)[0]))


def credit_token_faults(design: Design, stored: StudySpec | None) -> list[Fault]:
    if HIDDEN not in (_credit_url(with_credit_token(design, stored).spec) or ""):
        return []
    text = "this has no token, since a downloaded folder leaves that out. Paste the completion URL from Sona."
    return [
        Fault(("recruitment", "credit_url"), Message(text, code="credit_token_missing", severity="fault"))
    ]


def _credit_url(spec: StudySpec) -> str | None:
    return spec.recruitment.credit_url if isinstance(spec.recruitment, Sona) else None


def _with_token(files: Files, token: str) -> dict[str, bytes]:
    text, count = TOKEN.subn(token, decode(files.get(STUDY_FILE, b""), STUDY_FILE))
    return {**files, STUDY_FILE: text.encode()} if count else dict(files)
