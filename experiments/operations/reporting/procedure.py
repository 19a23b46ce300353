"""What happens on a trial, as a paper describes it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from analysis.prose import counted, listed
from experiments.spec.build.drawing import undrawn
from experiments.spec.build.filling import FilledQuestion, FilledScreen, fill_screens
from experiments.spec.build.script import Script
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.schema.blocks import TaskBlock
from experiments.task_types.capabilities import Reporting
from experiments.task_types.markup import without_markup

MOST_TIMES = 4
KEY_NAMES = {"space": "the space bar", "enter": "Enter"}
KEY_NAMES |= {each: f"the {each} arrow" for each in ("left", "right", "up", "down")}


def procedure(script: Script, block: TaskBlock, targets: Sequence[Stimulus], *, past: bool) -> Iterator[str]:
    decks, were = script.decks.get(block.name, {}), "were" if past else "are"
    by_number: dict[int, list[FilledScreen]] = defaultdict(list)
    for stimulus in targets:
        for filled in fill_screens(block, stimulus, undrawn(stimulus.cells, decks), {}):
            by_number[filled.number].append(filled)
    for place, (number, alike) in enumerate(sorted(by_number.items())):
        screen, is_always = (
            _ScreenInWords(alike, past=past, has_markup=bool(block.markup)),
            len(alike) == len(targets),
        )
        if number > len(block.steps[0]):
            opening = f"After {'each target' if is_always else 'some targets'}, they"
        elif place:
            opening = "They then" if is_always else "On some trials, they then"
        else:
            opening = f"On {'each trial' if is_always else 'some trials'}, participants"
        sentence = f"{opening} {screen.action()}"
        yield sentence if sentence.endswith(("?”", ".”", "!”")) else f"{sentence}."
        yield from screen.details(names_options=number <= len(block.steps[0]))
    if block.draw:
        names = listed([f"“{name}”" for name in block.draw])
        yield f"Entries for {names} {were} drawn at random for each trial, with no repeats for a participant."
    for group in block.shuffle:
        names = listed([f"“{name}”" for name in group])
        yield f"The parts {names} {were} shown in a random order on each trial."


class _ScreenInWords:
    """One screen of a trial, in all the rows in which it comes."""

    def __init__(self, alike: list[FilledScreen], *, past: bool, has_markup: bool) -> None:
        self._alike, self._screen, self._past, self._has_markup = alike, alike[0].screen, past, has_markup

    def _verb(self, past: str, present: str) -> str:
        return past if self._past else present

    def _time(self, key: str) -> str:
        times = sorted({time for each in self._alike if (time := each.time(key)) is not None})
        if not times:
            return "a time that varied" if self._past else "a time that varies"
        written = [f"{time:,g}" for time in times]
        if len(times) > MOST_TIMES:
            return f"{written[0]} to {written[-1]} ms"
        return " or ".join(filter(None, [", ".join(written[:-1]), written[-1]])) + " ms"

    def action(self) -> str:
        screen, saw = self._screen, self._verb("saw", "see")
        if screen.fixation is not None:
            return f"{saw} a fixation cross for {self._time('fixation')}"
        if screen.pause is not None:
            return f"{saw} a blank screen for {self._time('pause')}"
        shown = {key for each in self._alike for key in each.showing()}
        seen = listed([f"a {key}" for key in ("text", "picture", "video") if key in shown])
        actions = [f"{saw} {seen}"] if seen else []
        if actions and screen.duration is not None:
            actions[0] += f" for {self._time('duration')}"
        if "audio" in shown:
            actions.append(f"{self._verb('heard', 'hear')} a recording")
        asked = zip(*(each.questions for each in self._alike), strict=True)
        return listed([*actions, *map(self._task, asked)]) or f"{saw} a screen"

    def details(self, *, names_options: bool) -> Iterator[str]:
        screen, could, was = self._screen, self._verb("could", "can"), self._verb("was", "is")
        if screen.show and screen.show.is_played and (screen.askings or (screen.show.plays or 0) > 1):
            plays = {None: "as often as they wished", 1: "only once", 2: "at most twice"}
            often = plays.get(screen.show.plays, f"at most {screen.show.plays} times")
            yield f"They {could} play it {often if self._past else often.replace('wished', 'wish')}."
        if screen.respond == "after_playback":
            yield f"They {could} answer only once it {was} over."
        if screen.keys:
            keys = listed([KEY_NAMES.get(key, key.upper()) for key in screen.keys])
            yield f"They {self._verb('responded', 'respond')} by key ({keys}) or on the screen."
        if screen.timeout:
            yield from self._deadline()
        if screen.feedback:
            yield from self._feedback()
        for asked in zip(*(each.questions for each in self._alike), strict=True) if names_options else ():
            if shuffle := next(filter(None, (each.task.shuffle(each.cells) for each in asked)), None):
                over, were = "trials" if shuffle.each_trial else "participants", self._verb("were", "are")
                yield f"The positions of the options on the screen {were} counterbalanced over {over}."
            # Results speak of "option 1", which is a column and not a place on the screen.
            if columns := getattr(asked[0].task, "choices", None):
                numbered = [f"option {n} is the column “{name}”" for n, name in enumerate(columns, 1)]
                yield f"In the results, {listed(numbered)}."

    def _deadline(self) -> Iterator[str]:
        was, has_one = (
            self._verb("was", "is"),
            [bool(each.time_as_written("timeout")) for each in self._alike],
        )
        if any(has_one):
            subject = "The deadline" if all(has_one) else "On some trials, the deadline"
            yield f"{subject} {was} {self._time('timeout')}."

    def _feedback(self) -> Iterator[str]:
        """Where no target has a right answer, the feedback is for practice."""
        were, was = self._verb("were", "are"), self._verb("was", "is")
        told = [each.questions[0].has_right_answer for each in self._alike]
        subject = "They" if all(told) else "On some trials, they" if any(told) else "In practice trials, they"
        yield f"{subject} {were} told at once whether the answer {was} right."

    def _task(self, asked: Sequence[FilledQuestion]) -> str:
        """Describe the task from its scale, and from what it shows alike on every trial."""
        task, scale = asked[0].task, asked[0].task.scale()
        shown = [task.show(each.cells, ()) for each in asked]
        plain = without_markup if self._has_markup else str

        def always(key: str) -> str:
            values = {plain(str(each.get(key) or "")) for each in shown}
            return values.pop() if len(values) == 1 else ""

        def quoted(labels: Iterable[str]) -> str:
            return listed([f"“{plain(label)}”" for label in labels])

        gave, chose = self._verb("gave", "give"), self._verb("chose", "choose")
        if own := Reporting(task).procedure(past=self._past):
            said = own
        elif scale.labels:
            said = (
                f"{gave} a rating on a scale of {len(scale.labels)} points, labelled {quoted(scale.labels)}"
            )
        elif scale.level != "nominal" and scale.categories:
            ends = [(scale.categories[0], always("low")), (scale.categories[-1], always("high"))]
            low, high = (f"{point} (“{label}”)" if label else point for point, label in ends)
            said = f"{gave} a rating on a scale of {len(scale.categories)} points, from {low} to {high}"
        elif scale.categories and not task.shows_media:
            said = f"{chose} between {quoted(scale.categories)}"
        elif all("choices" in each for each in shown):
            names = asked[0].media_names
            noun = "option" if not names else "picture" if "picture" in names[0].kind else "clip"
            said = f"{chose} one of {extent([len(each['choices']) for each in shown], noun)}"
        else:
            said = f"{gave} a response in the task {asked[0].asking.task}"
        said = said if asked[0].asking.required else f"optionally {said}"
        return f"{said}, under the prompt “{always('prompt')}”" if always("prompt") else said


def extent(counts: Iterable[int], noun: str) -> str:
    numbers = list(map(int, counts))
    least, most = min(numbers), max(numbers)
    return f"{least:,} to {counted(most, noun)}" if least < most else counted(most, noun)
