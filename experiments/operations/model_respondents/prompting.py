from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from threading import Thread

from analysis.base import Progress
from analysis.language_models.prompting.chat import Chat, Prompt, Reply
from experiments.models.model_run import ModelCall
from experiments.operations.model_respondents.questions import Questions
from experiments.operations.model_respondents.respondents import Respondent
from experiments.operations.model_respondents.runs import Answered, Run
from experiments.task_types.base import Judgment
from experiments.task_types.model_answers.prompted import Prompted

REPORT_SECONDS = 0.5


def count_calls(questions: Questions, respondent: Respondent, number: int) -> tuple[int, int]:
    """Return the fewest and the most calls that one stimulus needs."""
    interviews = questions.interviews(number, respondent.task_settings, respondent.settings.order)
    counts = [each.task.count_calls(talk) for each, talk in interviews if isinstance(each.task, Prompted)]
    return sum(fewest for fewest, _ in counts), sum(most for _, most in counts)


def conversation(
    questions: Questions, respondent: Respondent, number: int
) -> Generator[Prompt, Reply, Answered]:
    responses, judgments = list[object](), list[Judgment]()
    for each, interview in questions.interviews(number, respondent.task_settings, respondent.settings.order):
        assert isinstance(each.task, Prompted)
        response, rows = each.as_stored((yield from each.task.converse(interview)))
        responses.append(response if interview.response is None else interview.response)
        judgments += rows
    return Answered(number, next(iter(responses), None), judgments)


@dataclass
class _OpenConversation:
    stimulus: int
    steps: Generator[Prompt, Reply, Answered]
    earlier: list[ModelCall]  # Calls that were stored before a crash.
    calls: int = 0  # How many prompts it has had.

    def advance(self, reply: Reply | None) -> Prompt | Answered:
        """Return the next prompt, or the answer at the end. Calls stored before a crash are replayed."""
        try:
            while True:
                prompt = next(self.steps) if reply is None else self.steps.send(reply)
                self.calls += 1
                stored = self.earlier.pop(0) if self.earlier else None
                if not stored or stored.messages != [list(message) for message in prompt.messages]:
                    return prompt
                reply = Reply(**stored.reply)
        except StopIteration as end:
            return end.value


def prompt_stimuli(run: Run, chat: Chat, numbers: Sequence[int], progress: Progress) -> None:
    """Prompt for each stimulus, with calls in threads. The first goes alone, to probe the server."""
    earlier, settings = run.unfinished_calls(), run.respondent.settings
    talks: Iterator[_OpenConversation] = (
        _OpenConversation(each, conversation(run.questions, run.respondent, each), earlier.get(each, []))
        for each in numbers
    )
    waiting: dict[Future[Reply], tuple[_OpenConversation, Prompt]] = {}
    done, at_once, failure = 0, 1, None

    def go_on(talk: _OpenConversation, reply: Reply | None) -> None:
        nonlocal done
        if isinstance(step := talk.advance(reply), Answered):
            done += 1
            if step.judgments:
                run.keep_answers([step])
        elif not failure:
            prompt = replace(
                step,
                most_tokens=settings.max_tokens or step.most_tokens,
                labels=step.labels if settings.probabilities else (),
                temperature=settings.temperature,
                seed=settings.seed,
            )
            waiting[_call(chat, prompt)] = talk, prompt

    while True:
        while len(waiting) < at_once and not failure and (talk := next(talks, None)):
            go_on(talk, None)
        if not waiting:
            break
        progress(done / len(numbers), f"{done:,} of {len(numbers):,} stimuli")
        for call in wait(waiting, REPORT_SECONDS, FIRST_COMPLETED).done:
            talk, prompt = waiting.pop(call)
            # After a failure, keep the replies that are still on their way: they have been paid for.
            if error := call.exception():
                failure = failure or error
                chat.close()
            else:
                at_once = chat.at_once
                go_on(talk, run.keep_call(talk.stimulus, talk.calls, prompt, call.result()))
    if failure:
        raise failure


def _call(chat: Chat, prompt: Prompt) -> Future[Reply]:
    """Start a call in a daemon thread. A pool's threads would delay Ctrl-C until a slow server replied."""
    call: Future[Reply] = Future()

    def make() -> None:
        try:
            call.set_result(chat.reply(prompt))
        except Exception as error:
            call.set_exception(error)

    if chat.at_once > 1:
        Thread(target=make, daemon=True).start()
    else:
        make()
    return call
