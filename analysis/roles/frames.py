"""PropBank rolesets: frame files in the layouts of 3.1 and 3.4, a zip of them, or JSON Lines."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile
from zlib import error as DamagedData

from pydantic import BaseModel, ValidationError

from analysis.errors import FlorpError
from analysis.formats.packing import check_size, unpack
from analysis.formats.text import decode
from analysis.roles.predicates import NONE, spelled_role

MAX_BYTES = 200_000_000
MODIFIERS = {
    "TMP": "when",
    "LOC": "where",
    "MNR": "how",
    "CAU": "for what reason",
    "PRP": "to what end",
    "DIR": "which way",
    "GOL": "goal or beneficiary",
    "EXT": "how much",
    "COM": "together with whom",
    "NEG": "negation",
    "MOD": "modal verb",
    "DIS": "discourse marker",
    "ADV": "other adverbial",
    "ADJ": "modifier of a noun",
    "PRD": "secondary predicate",
    "REC": "reflexive or reciprocal",
    "LVB": "its light verb",
    "PRR": "a light verb's true predicate",
    "CXN": "part of a construction",
}
_UNFRAMED_ROLES = {
    "ARG0": "agent, causer or experiencer",
    "ARG1": "patient or theme",
    "ARG2": "instrument, beneficiary or attribute",
    "ARG3": "starting point",
    "ARG4": "end point",
    "ARG5": "any further argument",
}


class Roleset(NamedTuple):
    id: str
    name: str
    roles: dict[str, str]
    """Each role's description."""
    frame: str = ""
    """The lemma of the frame that holds the roleset."""
    aliases: tuple[str, ...] = ()


class _Role(BaseModel):
    label: str
    description: str | None = None
    function: str | None = None


class _Record(BaseModel):
    roleset: str
    name: str | None = None
    frame_file: str | None = None
    roles: list[_Role]


def read_frames(content: bytes, name: str, encoding: str | None = None) -> list[Roleset]:
    content = unpack(content, name, MAX_BYTES)
    if content.startswith(b"PK\x03\x04"):
        rolesets = list(_from_archive(content, name))
    elif (text := decode(content, name, encoding)).lstrip().startswith(("{", "[")):
        rolesets = list(_from_lines(text, name))
    else:
        rolesets = list(_from_xml(text, name)) if text.strip() else []
    if not rolesets:
        raise FlorpError(
            "{name} has no rolesets. Give PropBank frame files, or a zip archive of them.",
            code="no_rolesets",
            name=name,
        )
    return rolesets


# The editor reads a study again at each change, and all of PropBank takes seconds.
@lru_cache(maxsize=1)
def _from_archive(content: bytes, name: str) -> tuple[Roleset, ...]:
    rolesets: list[Roleset] = []
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            paths = ((entry, PurePosixPath(entry.filename)) for entry in archive.infolist())
            files = [entry for entry, path in paths if path.suffix.lower() == ".xml" and path.name[0] != "."]
            check_size(sum(entry.file_size for entry in files), name, MAX_BYTES)
            for entry in files:
                label = f"{name}/{entry.filename}"
                rolesets += _from_xml(decode(archive.read(entry), label), label)
    except (BadZipFile, DamagedData, RuntimeError, EOFError):
        raise FlorpError(
            "{name}: this zip archive is damaged or has a password. Pack it again.",
            code="damaged_zip",
            name=name,
        ) from None
    return tuple(rolesets)


def _from_xml(text: str, name: str) -> Iterator[Roleset]:
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root = ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, DefusedXmlException) as error:
        raise FlorpError(
            "{name} is no PropBank frame file, or is damaged ({error}).",
            code="damaged_frame_file",
            name=name,
            error=error,
        ) from None
    lemmas = {
        roleset: predicate.get("lemma", "").split("_")[0]
        for predicate in root.iter("predicate")
        for roleset in predicate.iter("roleset")
    }
    for roleset in root.iter("roleset"):
        frame = lemmas.get(roleset, "")
        if not (id := roleset.get("id", "").strip()):
            raise FlorpError(
                "{name} has a roleset with no id. Give it one, such as eat.01.",
                code="roleset_without_id",
                name=name,
            )
        roles = [(f"ARG{r.get('n', '')}", r.get("f"), r.get("descr")) for r in roleset.findall("roles/role")]
        aliases = dict.fromkeys(each.text.strip() for each in roleset.findall("aliases/alias") if each.text)
        yield Roleset(id, _plain(roleset.get("name")), _described(roles), frame, tuple(aliases))


def _from_lines(text: str, name: str) -> Iterator[Roleset]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not line.strip():
            continue
        try:
            record = _Record.model_validate_json(line)
        except ValidationError:
            raise FlorpError(
                "{name}, row {number}: this is no roleset. Each line needs one JSON object with `roleset`, "
                "and `roles` that each have a `label` and a `description`.",
                code="not_a_roleset",
                name=name,
                number=number,
            ) from None
        roles = _described((each.label, each.function, each.description) for each in record.roles)
        yield Roleset(
            _plain(record.roleset), _plain(record.name), roles, _plain(record.frame_file).removesuffix(".xml")
        )


def _described(roles: Iterable[tuple[str, str | None, str | None]]) -> dict[str, str]:
    described = {}
    for label, function, description in roles:
        role = spelled_role(label)
        role = f"{role}-{function.upper()}" if role == "ARGM" and function else role
        described[role] = _plain(description)
    return dict(sorted(described.items()))


def _plain(text: str | None) -> str:
    return " ".join((text or "").replace("\0", "").split())


class Frames:
    """Rolesets by id and by lemma. Of two rolesets with one id, the later is used."""

    def __init__(self, rolesets: Iterable[Roleset]) -> None:
        self.by_id = {each.id: each for each in rolesets}
        self._by_lemma: dict[str, list[Roleset]] = defaultdict(list)
        for each in self.by_id.values():
            stem = _stem(each.id)
            for lemma in {stem, stem.split("_")[0], each.frame.lower(), *map(str.lower, each.aliases)}:
                self._by_lemma[lemma].append(each)

    def senses(self, lemma: str) -> list[Roleset]:
        """List the lemma's rolesets, then its light verb (which has no frame), then the sense `none`."""
        lemma = lemma.lower().replace(" ", "_")
        light = f"{lemma}.LV"
        found = [each for each in self._by_lemma.get(lemma, []) if each.id != light]
        found.sort(key=lambda each: (_stem(each.id) != lemma, each.id))
        return [*found, self.roleset(light), self.roleset(NONE)]

    def roleset(self, id: str) -> Roleset:
        name = "a light verb" if id.endswith(".LV") else "no sense here fits" if id == NONE else ""
        known = self.by_id.get(id)
        return known if known and known.roles else Roleset(id, known.name if known else name, _UNFRAMED_ROLES)

    def lemma_of(self, word: str, roleset: str = "") -> str:
        """Return a lemma that has the roleset (if known) among its senses, but does not reveal it."""
        if roleset and roleset != NONE:
            known, stem = self.by_id.get(roleset), _stem(roleset)
            return stem if roleset.endswith(".LV") else (known and known.frame) or stem.split("_")[0]
        from lemminflect import getAllLemmas

        lemmas = getAllLemmas(word.lower())
        likely = [*lemmas.get("VERB", ()), word.lower(), *(one for each in lemmas.values() for one in each)]
        return next((lemma for lemma in likely if lemma in self._by_lemma), likely[0])

    def __contains__(self, lemma: str) -> bool:
        return lemma.lower().replace(" ", "_") in self._by_lemma


def _stem(roleset: str) -> str:
    return roleset.rsplit(".", 1)[0].lower()


def allows(roleset: Roleset, role: str) -> bool:
    """A roleset allows its own roles and any modifier, each also as a reference (R-) or continuation (C-)."""
    plain = re.sub(r"^[RC]-|-DSP$", "", role)
    is_modifier = plain.startswith("ARGM-") and plain.removeprefix("ARGM-") in MODIFIERS
    return is_modifier or plain in (*roleset.roles, "ARGA") or role in (NONE, "C-V")
