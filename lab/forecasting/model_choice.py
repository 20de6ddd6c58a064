"""Chooses the lags, the size and the weight decay for a user's series, on its validation block.

Candidates are judged by rollouts many steps ahead from many origins, as they will be used.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import gmean

from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.engine.history import History
from perceptron_lab.output.labels import diverged, layers_label

from .candidates import Candidate, optimizer_for, train_candidates
from .choices import SeriesChoices
from .classics.fit import Classics
from .ensemble import Ensemble
from .proposals import Proposals, Shape
from .rollout import is_stable, keeps_clear, roll

DECAYS = (1e-6, 1e-3)
SEARCH_ROWS, SEARCH_SEEDS, SEARCH_EPOCHS = 1000, 3, 50
SEARCH_PATIENCE, SEARCH_ORIGINS, SEARCH_STEPS = 8, 100, 40
SEARCH_UPDATES = 2
"""Between validations. To rank a candidate, its very best epoch is not needed."""
MOST_TRIALS = 4
"""The best candidates whose stability is also tried on long rollouts."""
CONTENDS = 0.695
"""A rollout error below this is better than the classics', which is √½."""
SCOUTS = 2
"""The other candidates are tried only if one of the first so many contends, and with its decay."""
SUFFICES = 0.01
"""Nor are they tried if its error is below this: a hundredth of the classics'."""
MOST_EPOCHS = 100
LAGGARD = 4
"""A network with this many times the best validation MSE of its fellows would spoil their mean."""


class Trial(NamedTuple):
    candidate: Candidate
    history: History
    val_mse: float
    rollout_error: float
    stable: bool

    @property
    def contends(self) -> bool:
        return self.stable and self.rollout_error < CONTENDS

    def row(self) -> dict[str, object]:
        problem, layers = self.candidate.problem, self.candidate.layers
        return {
            "lags": layers_label(problem.lags),
            "frame": problem.frame,
            "layers": layers_label(layers),
            "weight_decay": self.candidate.decays[0],
            **{name: getattr(self, name) for name in ("val_mse", "rollout_error", "stable")},
        }


@dataclass(frozen=True)
class Search:
    candidates: pd.DataFrame
    """A row for each configuration that was tried."""
    chosen: Candidate
    history: History
    networks: Ensemble
    stable: bool
    is_contender: bool
    """Stable on long rollouts too, and ahead of the classics in the search."""
    linear_lags: tuple[int, ...]
    """Those of the best linear model."""


def search(
    problem: Problem, proposals: Proposals, classics: Classics, settings: SeriesChoices
) -> Search:
    """Trains several configurations briefly, and then in full the one that rolls out best."""
    candidates = _candidates(problem, proposals.shapes, settings)
    brief, full = _efforts(candidates, settings)
    trials = _tried(candidates[:SCOUTS], classics, brief)
    scout = min(trials, key=lambda trial: trial.rollout_error)
    others = [replace(one, decays=scout.candidate.decays) for one in candidates[SCOUTS:]]
    suffices = scout.stable and scout.rollout_error < SUFFICES
    if others and scout.rollout_error < CONTENDS and not suffices:
        trials += _tried(others, classics, brief)
    table = pd.DataFrame([trial.row() for trial in trials])
    ranking = table.sort_values(["stable", "rollout_error"], ascending=[False, True]).index
    contenders = [row for row in ranking[:MOST_TRIALS] if trials[row].contends]

    def lasts(history: History, problem: Problem) -> bool:
        return is_stable(ensemble_of(history, problem), classics.values, classics.blend.settled)

    winner, best = ranking[0], trials[ranking[0]].candidate
    chosen = Candidate(replace(best.problem, most=problem.most), best.layers, best.decays)
    effort = full if contenders else replace(brief, seeds=settings.seeds)
    history = train_candidates([chosen], effort, "fit", headline=True).pick()
    if contenders and not lasts(history, chosen.problem):
        for row in contenders:  # as briefly trained, since longer training may have spoilt it
            if lasts(trials[row].history, trials[row].candidate.problem):
                winner, chosen, history = row, trials[row].candidate, trials[row].history
                break
            table.loc[row, "stable"] = False
    stable = bool(table["stable"][winner])
    table["chosen"] = table.index == winner
    networks = ensemble_of(history, chosen.problem)
    return Search(
        table, chosen, history, networks, stable, stable and bool(contenders), proposals.linear_lags
    )


def _efforts(
    candidates: list[Candidate], settings: SeriesChoices
) -> tuple[SeriesChoices, SeriesChoices]:
    """The settings for the search, and for its winner. Few windows need few epochs."""
    brief = replace(settings, seeds=min(settings.seeds, SEARCH_SEEDS))
    if optimizer_for([candidate.sizes for candidate in candidates], settings) != "lm":
        return brief, settings
    windows, patience = candidates[0].problem.edges[1], settings.patience or SEARCH_PATIENCE
    short, long = min(SEARCH_EPOCHS, windows // 3), min(MOST_EPOCHS, windows)
    return (
        replace(brief, epochs=settings.epochs or max(short, 1), patience=patience),
        replace(settings, epochs=settings.epochs or long),
    )


def _tried(candidates: list[Candidate], classics: Classics, settings: SeriesChoices) -> list[Trial]:
    name = "candidate {candidate}, decay {weight_decay:g}"
    study = train_candidates(candidates, settings, name, lm_updates=SEARCH_UPDATES)
    problem, settled = candidates[0].problem, classics.blend.settled
    furthest = max(SEARCH_STEPS, problem.horizon)
    test = classics.backtest_from(problem.edges[1], furthest, SEARCH_ORIGINS)
    classical = test.mean_error(classics.blend.paths(*test))

    def judged(one: Candidate) -> Trial:
        history = study.pick(**one.labels, weight_decay=one.decays[0])
        if diverged(history.table).all():
            return Trial(one, history, np.inf, np.inf, False)
        networks, val = ensemble_of(history, one.problem), one.problem.windows("val")
        paths = roll(networks, *test, settled)
        errors = test.mean_error(paths)
        return Trial(
            one,
            history,
            np.mean((networks.predict(val.inputs[0]) - val.targets) ** 2),
            # Of an ideal mix with the classics. Far errors are much alike, and mostly luck.
            gmean(errors / np.hypot(errors, classical), weights=1 / test.ahead),
            keeps_clear(paths, test, settled),
        )

    return [judged(replace(one, decays=[decay])) for one in candidates for decay in one.decays]


def ensemble_of(history: History, problem: Problem) -> Ensemble:
    errors = history.table["val_mse"].mask(diverged(history.table))
    sound = history.take(np.flatnonzero(errors <= LAGGARD * errors.min()))
    return Ensemble(sound.network, problem.scaling(), problem)


def _candidates(problem: Problem, shapes: list[Shape], settings: SeriesChoices) -> list[Candidate]:
    decays = DECAYS if settings.weight_decay is None else [settings.weight_decay]
    return [
        Candidate(
            replace(problem, lags=lags, frame=frame, most=SEARCH_ROWS),
            layers,
            decays,
            {"candidate": index},
        )
        for index, (lags, frame, layers) in enumerate(shapes)
    ]
