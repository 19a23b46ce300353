"""Gathering a study's faults, each with the key of study.yaml that it belongs to."""

from collections.abc import Iterator
from contextlib import contextmanager

from analysis.errors import FlorpError
from analysis.formats.yaml_file import YamlFile
from analysis.messages import Message, joined
from analysis.pydantic_faults import Fault, InvalidDeclaration
from experiments.spec.files.folder import STUDY_FILE, StudyFolder


class FaultyStudy(InvalidDeclaration):
    """The message names files and lines, for a terminal. The faults name keys, for a form."""

    def __init__(self, message: str, faults: list[Fault]) -> None:
        super().__init__(faults)
        self.args = (message,)


class FaultFinder:
    def __init__(self, folder: StudyFolder) -> None:
        self.found: list[Fault] = []
        self._lines: list[Message] = []
        with self.at():
            self.study_file = YamlFile(folder.read(STUDY_FILE), folder.label(STUDY_FILE))
        self.raise_any()

    def add(self, *faults: Fault) -> None:
        """Record faults of study.yaml itself."""
        self.found += faults
        self._lines.append(self.study_file.explain(InvalidDeclaration(list(faults))).message)

    @contextmanager
    def at(self, *path: str | int) -> Iterator[None]:
        """Record any fault raised inside as a fault of this key, and carry on."""
        try:
            yield
        except InvalidDeclaration as error:
            self.add(*(Fault(path + fault.path, fault.message) for fault in error.faults))
        except FlorpError as error:
            self.found += [Fault(path, line) for line in _lines(error.message)]
            self._lines.append(error.message)

    def raise_any(self) -> None:
        if self.found:
            raise FaultyStudy(joined(dict.fromkeys(self._lines), "\n"), self.found)


def _lines(message: Message) -> list[Message]:
    """Split a message that lists a table's faulty rows into one message for each row."""
    return message.values["parts"] if "\n" in message.template and "parts" in message.values else [message]
