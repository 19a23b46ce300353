"""Results files, written as the servers of Ibex and PCIbex write them."""

from analysis.formats.ibex.results import parse_ibex

LEADING = [
    *("Time results were received", "MD5 hash of participant's IP address", "Controller name"),
    *("Item number", "Element number", "Type", "Group"),
]
FIELD = ["Field name", "Field value"]
SENTENCE = ["Sentence (or sentence MD5)"]
QUESTION = [
    *("Question (NULL if none)", "Answer", "Whether or not answer was correct (NULL if N/A)"),
    "Time taken to answer",
]
WORD = ["Word number", "Word", "Reading time", "Newline?", *SENTENCE]
EVENT = ["PennElementType", "PennElementName", "Parameter", "Value", "EventTime"]
HASH, RECEIVED, CLOCK = "a" * 32, 1700000000, 1699999000000
HEADER = ["#", "# Results on Friday.", "# USER AGENT: Browser/1.0", "# Design number was random = 3", "#"]


def columns(*group):
    """The comments for rows of one shape, or of several in rotation."""
    if len(group) == 1:
        return ["# Columns below this comment are as follows:", *changed(1, *LEADING, *group[0])]
    lines = [f"# The lines below this comment are in groups of {len(group)}.", "#"]
    for turn, names in enumerate(group, 1):
        lines.append(f"# Line {turn}:")
        lines += [f"#     Col. {n}: {_sentence(name)}" for n, name in enumerate(LEADING + names, 1)]
    return lines


def changed(first, *names):
    return [f"# {n}. {_sentence(name)}" for n, name in enumerate(names, first)]


def inline(names):
    return "# ...First 7... " + " -- ".join(f"[{n}] {name}" for n, name in enumerate(names, 8))


def row(controller, item, *cells, element=0, kind="target", received=RECEIVED, person=HASH):
    return ",".join(map(str, [received, person, controller, item, element, kind, "NULL", *cells]))


def trial(item, *events, logged=(), kind="target"):
    """A PennController trial. An event is its type, name, parameter, value and time, then more cells."""
    start, end = (
        ("PennController", item, "_Trial_", which, ms) for which, ms in [("Start", 0), ("End", 9000)]
    )
    lines = []
    for event in (start, *events, end):
        time = event[4] if event[4] == "Never" else CLOCK + event[4]
        lines.append(row("PennController", item, *event[:4], time, *logged, *event[5:], "NULL", kind=kind))
    return lines


def text(*parts):
    return "".join(f"{line}\n" for part in parts for line in ([part] if isinstance(part, str) else part))


def convert(*parts):
    return parse_ibex(text(HEADER, *parts).encode(), "results")


def cells(table, *names):
    return list(zip(*(table[name].tolist() for name in names), strict=True))


def _sentence(name):
    return name if name.endswith("?") else f"{name}."
