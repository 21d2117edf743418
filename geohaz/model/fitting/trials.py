"""Scores on held-out rows. Each fit is made once, however many blends and nested folds ask for it."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from geohaz.errors import InputError
from geohaz.model.fitting.learners import Fitted, fit_learner
from geohaz.model.fitting.recipes import Diet, Recipe
from geohaz.model.fitting.splits import Mask, Split
from geohaz.model.samples import Samples
from geohaz.work import Threads, with_progress

Fit = tuple[str, Diet, Mask]


class Trials:
    def __init__(self, samples: Samples, workers: int | None = None) -> None:
        self.samples = samples
        self.threads = Threads(workers)
        self._scores: dict[tuple[str, Diet, bytes], NDArray[np.float64]] = {}

    def fit(self, recipe: Recipe, train: Mask) -> list[Fitted]:
        fits = [(learner, recipe.diet, train) for learner in recipe.learners]
        return list(self.threads.map(_fit, self.samples, fits))

    def prepare(self, wanted: Iterable[tuple[Recipe, Split]]) -> None:
        """Makes the fits that these recipes and splits still lack, side by side."""
        fits = (
            (learner, recipe.diet, split.among & ~test)
            for recipe, split in wanted
            for learner in recipe.learners
            for test in split.tests
        )
        lacking = {key: fit for fit in fits if (key := _key(fit)) not in self._scores}
        results = self.threads.map(_unseen_scores, self.samples, list(lacking.values()))
        self._scores.update(zip(lacking, with_progress(results, len(lacking), "Fitting"), strict=True))

    def held_out(self, recipe: Recipe, split: Split) -> NDArray[np.float64]:
        """Each tested row's score from the model that did not see its fold. Other rows are NaN."""
        self.prepare([(recipe, split)])
        scores = np.full(len(split.among), np.nan)
        for test in split.tests:
            keys = [_key((learner, recipe.diet, split.among & ~test)) for learner in recipe.learners]
            scores[test] = np.mean([self._scores[key][test] for key in keys], axis=0)
        return scores


def predict(samples: Samples, fits: Sequence[Fitted], diet: Diet, rows: Mask) -> NDArray[np.float64]:
    """Scores as the map would show them, 0 without snow, for these rows. Other rows are NaN."""
    scores = np.full(len(rows), np.nan)
    scores[rows] = np.mean([fit.predict(samples.features(rows, diet.changes)) for fit in fits], axis=0)
    scores[rows & samples.snow_free] = 0
    return scores


def _key(fit: Fit) -> tuple[str, Diet, bytes]:
    learner, diet, train = fit
    return learner, diet, np.packbits(train).tobytes()


def _fit(samples: Samples, fit: Fit) -> Fitted:
    learner, diet, train = fit
    if diet.reruns and samples.original.all():
        raise InputError("+reruns needs perturbed runs. Give --reruns DIR, or a column `rerun` in the table.")
    rows = train & (samples.days["label"].notna().to_numpy() if diet.reruns else samples.labelled)
    return fit_learner(learner, diet.balance, samples.features(rows, diet.changes), samples.dangerous[rows])


def _unseen_scores(samples: Samples, fit: Fit) -> NDArray[np.float64]:
    _, diet, train = fit
    return predict(samples, [_fit(samples, fit)], diet, ~train & samples.original)
