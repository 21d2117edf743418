"""Scores on held-out rows. Each fit is made once, however many blends and nested folds ask for it."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from geohaz.errors import InputError
from geohaz.model.fitting.learners import FittedLearner, fit_learner
from geohaz.model.fitting.recipes import Preprocessing, Recipe
from geohaz.model.fitting.splits import Mask, Split
from geohaz.model.samples import Samples
from geohaz.work import Threads, with_progress

Fit = tuple[str, Preprocessing, Mask]


class Trials:
    def __init__(self, samples: Samples, workers: int | None = None) -> None:
        self.samples = samples
        self.threads = Threads(workers)
        self._scores: dict[tuple[str, Preprocessing, bytes], NDArray[np.float64]] = {}

    def fit(self, recipe: Recipe, train: Mask) -> list[FittedLearner]:
        fits = [(learner, recipe.preprocessing, train) for learner in recipe.learners]
        return list(self.threads.map(_fit, self.samples, fits))

    def prepare(self, wanted: Iterable[tuple[Recipe, Split]]) -> None:
        """Makes the fits that these recipes and splits still lack, side by side."""
        fits = (
            (learner, recipe.preprocessing, split.among & ~test)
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
            keys = [_key((learner, recipe.preprocessing, split.among & ~test)) for learner in recipe.learners]
            scores[test] = np.mean([self._scores[key][test] for key in keys], axis=0)
        return scores


def predict(
    samples: Samples, fits: Sequence[FittedLearner], preprocessing: Preprocessing, rows: Mask
) -> NDArray[np.float64]:
    """Scores as the map would show them, 0 without snow, for these rows. Other rows are NaN."""
    scores = np.full(len(rows), np.nan)
    scores[rows] = np.mean(
        [fit.predict(samples.features(rows, preprocessing.changes)) for fit in fits], axis=0
    )
    scores[rows & samples.snow_free] = 0
    return scores


def _key(fit: Fit) -> tuple[str, Preprocessing, bytes]:
    learner, preprocessing, train = fit
    return learner, preprocessing, np.packbits(train).tobytes()


def _fit(samples: Samples, fit: Fit) -> FittedLearner:
    learner, preprocessing, train = fit
    if preprocessing.reruns and samples.original.all():
        raise InputError("+reruns needs perturbed runs. Give --reruns DIR, or a column `rerun` in the table.")
    rows = train & (samples.days["label"].notna().to_numpy() if preprocessing.reruns else samples.labelled)
    return fit_learner(
        learner, preprocessing.balance, samples.features(rows, preprocessing.changes), samples.dangerous[rows]
    )


def _unseen_scores(samples: Samples, fit: Fit) -> NDArray[np.float64]:
    _, preprocessing, train = fit
    return predict(samples, [_fit(samples, fit)], preprocessing, ~train & samples.original)
