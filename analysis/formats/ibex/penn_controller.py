"""Judgments from the events of a PennController trial."""

from collections import defaultdict

from analysis.formats.ibex.controllers import IbexRow, combine, interpret
from analysis.formats.ibex.lines import EVENT, PENN, Line, Warnings
from analysis.messages import Message

TYPE, NAME, PARAMETER, VALUE, TIME = EVENT
EMBEDDED = "Controller-"
DEFAULT, UNSELECT = "Default", "Unselect"
# Elements that show or time something and take no answer.
PASSIVE = {
    *(PENN, "Audio", "Canvas", "EyeTracker", "Function", "Image", "MouseTracker"),
    *("Text", "Timer", "Tooltip", "Video", "Youtube"),
}
# Where an element logs several events about one answer: the parameters that hold it, best first.
FINAL = {
    "Scale": ["Choice", DEFAULT, UNSELECT],
    "Selector": ["Selection", UNSELECT],
    "DropDown": ["Selected", DEFAULT],
    "TextInput": ["Final", "EnterReturn", "Last"],
    "Var": ["Final", "Set"],
    "MediaRecorder": ["Filename"],
    "VoiceRecorder": ["Filename"],
}


def is_event(line: Line) -> bool:
    return all(name in line.cells for name in EVENT)


def is_marker(line: Line, which: str) -> bool:
    return line.cells.get(PARAMETER) == "_Trial_" and line.cells.get(VALUE) == which


def penn_judgments(trial: list[Line], warnings: Warnings) -> list[IbexRow]:
    """The trial's answers or, where it has none, one row without an answer for its logged columns."""
    start = next((line for line in trial if is_marker(line, "Start")), None)
    if start and not any(is_marker(line, "End") for line in trial):
        text = "this trial never ends, so check that the file is not cut off here."
        warnings.add(trial[-1].number, Message(text, code="unended_trial"))
    events = _final_events([line for line in trial if _takes_input(line)], warnings)
    variables = [line for line in events if line.cells[TYPE] == "Var"]
    buttons = [line for line in events if line.cells[TYPE] == "Button"]
    clicked = [line for line in buttons if line.cells[TIME] != "Never"]
    answers = [line for line in events if line.cells[TYPE] not in ("Var", "Button")]
    # If the trial has another answer, its buttons only advance it, and its variables describe that answer.
    pressed = "|".join(line.cells[NAME] for line in clicked)
    if all(map(_only_advances, answers)):
        answers, pressed = sorted(answers + (clicked or buttons[:1]), key=lambda line: line.number), ""
    answers = answers or variables
    noted = {line.cells[NAME]: line.cells[VALUE] for line in variables if answers is not variables}

    logged = _logged(start) if start else {}
    judgments = combine(
        (
            _embedded(line, logged) if line.cells[TYPE].startswith(EMBEDDED) else _answer(line, start, trial)
            for line in answers
        ),
        warnings,
    )
    for judgment in judgments:
        judgment.tidy["button"] = pressed
        judgment.logged = noted | logged | judgment.logged
    return judgments or [IbexRow(trial[0], {"controller": PENN}, logged)]


def _takes_input(line: Line) -> bool:
    return line.cells[TYPE] not in PASSIVE and line.cells[PARAMETER] != "Print"


def _only_advances(line: Line) -> bool:
    """Whether an event only moves through a stimulus: a word read, or the space bar."""
    return "Reading time" in line.cells or (line.cells[TYPE], line.cells[VALUE]) == ("Key", " ")


def _final_events(events: list[Line], warnings: Warnings) -> list[Line]:
    kept = []
    by_element = defaultdict(list)
    for line in events:
        checkbox = line.cells[TYPE] == "Scale" and line.cells[VALUE] in ("checked", "unchecked")
        if line.cells[TYPE] in FINAL and not checkbox:
            by_element[line.cells[TYPE], line.cells[NAME]].append(line)
        else:
            kept.append(line)
    checkboxes = {(line.cells[TYPE], line.cells[NAME]) for line in kept}
    for (kind, name), lines in by_element.items():
        by_rank = ([line for line in lines if line.cells[PARAMETER] == best] for best in FINAL[kind])
        final = next(filter(None, by_rank), [])
        if final and (kind, name) not in checkboxes:
            # A choice that was taken back is no answer, unless another follows it.
            undone = [
                line for line in lines if line.cells[PARAMETER] == UNSELECT and line.number > final[-1].number
            ]
            kept.append(undone[-1] if undone else final[-1])
            if kept[-1].cells[PARAMETER] == UNSELECT:
                message = Message(
                    "a choice was unselected, so `response` is empty. The choice is in `unselected`.",
                    code="choice_unselected",
                )
                warnings.add(kept[-1].number, message, limit=1)
            elif len({line.cells[VALUE] for line in final}) > 1:
                message = Message("an answer was changed, and only the last is kept.", code="answer_changed")
                warnings.add(final[-1].number, message, limit=1)
    return sorted(kept, key=lambda line: line.number)


def _logged(line: Line) -> dict[str, str]:
    return {name: cell for name, cell in line.cells.items() if name not in (*EVENT, "Comments")}


def _answer(line: Line, start: Line | None, trial: list[Line]) -> IbexRow:
    kind, name, parameter, value, time = (line.cells[column] for column in EVENT)
    tidy = {
        "controller": kind,
        "field": name,
        "parameter": parameter,
        "response": "" if time == "Never" else name if kind == "Button" else value,
        "comments": line.cells.get("Comments", ""),
    }
    if parameter == UNSELECT:
        own = (each for each in trial if (each.cells[TYPE], each.cells[NAME]) == (kind, name))
        chosen = [each.cells[VALUE] for each in own if each.cells[PARAMETER] in FINAL.get(kind, [])[:1]]
        tidy |= {"response": "", "unselected": chosen[-1] if chosen else ""}
    elif parameter == DEFAULT:
        # Nobody touched the element, so its time is no response time.
        tidy["response"] = value
    elif (answered := _time(line)) is not None:
        tidy["event_time"] = time
        if start and (began := _time(start)) is not None:
            tidy["rt_ms"] = str(answered - began)
        others = (_time(other) for other in trial if other.cells[NAME] != name or kind == "Key")
        if earlier := [moment for moment in others if moment is not None and moment < answered]:
            tidy["since_event_ms"] = str(answered - max(earlier))
    return IbexRow(line, tidy, _logged(line))


def _time(line: Line) -> int | None:
    whole = line.cells[TIME].partition(".")[0]
    return int(whole) if whole.isdecimal() and len(whole) < 20 else None


def _embedded(line: Line, logged: dict[str, str]) -> IbexRow:
    """An Ibex controller's row. Its first two columns have lost their names to Parameter and Value."""
    controller = line.cells[TYPE].removeprefix(EMBEDDED)
    first, second = line.cells[PARAMETER], line.cells[VALUE]
    judgment = interpret(line, {name: cell for name, cell in _logged(line).items() if name not in logged})
    if controller == "Form":
        judgment.tidy |= {"field": first, "response": second}
    elif "Reading time" in line.cells and "Reading time" not in logged:
        judgment.tidy |= {"word_number": first, "word": second}
    elif "response" in judgment.tidy:
        judgment.tidy["prompt"] = first
        judgment.logged[VALUE] = second
    elif second or judgment.tidy or judgment.logged:
        judgment.tidy |= {"prompt": first, "response": second}
    elif controller.endswith(("Sentence", "Judgment")):
        judgment.tidy["sentence"] = first
    elif first:
        judgment.tidy["response"] = first
    judgment.tidy["controller"] = controller
    return judgment
