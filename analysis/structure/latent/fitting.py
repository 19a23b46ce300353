"""Running the chains of several models side by side, a few seconds at a time."""

from collections.abc import Iterator

from threadpoolctl import threadpool_limits

from analysis.base import Context
from analysis.costs import Cost
from analysis.structure.latent.chain import Chain, Model
from analysis.structure.latent.posterior import Posterior, summarise

WORK_PER_CALL = 1.2e7
"""The work in one call through `map`, in sweeps times their cost. It takes about two seconds."""
MOST_WORK_A_SECOND = 4 * WORK_PER_CALL
"""An upper bound on the speed of one core. A quick one does a call's work in a second."""
MOST_OBSERVATIONS = 3e6
"""Models run in batches, so that the running chains hold about this many observations in all."""


def fit(models: list[Model], chains: int, seed: int, context: Context) -> list[Posterior]:
    """Fit each model. A chain's draws depend only on the seed, its number and its count of features."""
    work = [each.sweeps * each.response.cost(each.features) for each in models]
    total = chains * sum(work)
    held = max(chains * sum(each.least_bytes() for each in batch) for batch in _batches(models, chains))
    context.expect(Cost(max(work) / MOST_WORK_A_SECOND, total / MOST_WORK_A_SECOND, held))
    done, posteriors = 0.0, list[Posterior]()

    def report(done: float) -> None:
        context.progress(0.99 * done / total, "Sampling features")

    report(done)
    for batch in _batches(models, chains):
        running = [Chain(each, [seed, each.features, number]) for each in batch for number in range(chains)]
        while places := [place for place, chain in enumerate(running) if chain.done < chain.sweeps]:
            before = [_work(running[place]) for place in places]
            advanced = context.map(_advance, [running[place] for place in places])
            for place, earlier, chain in zip(places, before, advanced, strict=True):
                running[place] = chain
                done += _work(chain) - earlier
                report(done)
        groups = [running[first : first + chains] for first in range(0, len(running), chains)]
        for posterior in context.map(_summarise, groups):
            posteriors.append(posterior)
            report(done)
    return posteriors


def _batches(models: list[Model], chains: int) -> Iterator[list[Model]]:
    size = max(int(MOST_OBSERVATIONS / (chains * max(each.response.observations for each in models))), 1)
    return (models[first : first + size] for first in range(0, len(models), size))


def _work(chain: Chain) -> float:
    return chain.done * chain.state.response.cost(len(chain.state.loadings))


def _advance(chain: Chain) -> Chain:
    # The matrices are too small to gain from threads, which could also change the order of a sum.
    with threadpool_limits(1):
        chain.advance(max(round(WORK_PER_CALL / chain.state.response.cost(len(chain.state.loadings))), 5))
    return chain


def _summarise(chains: list[Chain]) -> Posterior:
    with threadpool_limits(1):
        return summarise(chains)
