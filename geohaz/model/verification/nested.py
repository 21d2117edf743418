"""Held-out scores for which every choice, of recipe and of threshold, is made inside the training folds."""

from dataclasses import dataclass

import numpy as np

from geohaz.model.fitting.recipes import Recipe
from geohaz.model.fitting.selection import candidates, choose
from geohaz.model.fitting.splits import Mask, Split, inner_split
from geohaz.model.fitting.trials import Trials, predict
from geohaz.model.verification.measures import Ranking, Scores


@dataclass(frozen=True)
class Fold:
    """One outer fold, the folds within its training rows, and the recipe that those chose."""

    outer: Split
    inner: Split | None
    recipe: Recipe

    @property
    def test(self) -> Mask:
        return self.outer.tests[0]

    @property
    def train(self) -> Mask:
        return self.outer.among & ~self.test


def nested_folds(estimator: str, trials: Trials, split: Split) -> list[Fold]:
    inners = [inner_split(trials.samples, split, test) for test in split.tests]
    contests = [(candidates(estimator, trials, inner), inner) for inner in inners if inner]
    trials.prepare((recipe, inner) for recipes, inner in contests if len(recipes) > 1 for recipe in recipes)
    return [
        Fold(Split(split.held_out, split.among, (test,), (name,)), inner, choose(estimator, trials, inner))
        for test, name, inner in zip(split.tests, split.names, inners, strict=True)
    ]


def held_out_scores(trials: Trials, folds: list[Fold]) -> Scores:
    trials.prepare((fold.recipe, fold.outer) for fold in folds)
    return np.asarray(np.fmax.reduce([trials.held_out(fold.recipe, fold.outer) for fold in folds]))


def thresholds(trials: Trials, folds: list[Fold]) -> list[float]:
    """Each fold's crossing, from its inner folds or, where it has none, from its own training days."""
    trials.prepare((fold.recipe, fold.inner) for fold in folds if fold.inner)
    samples, crossings = trials.samples, []
    for fold in folds:
        rows = fold.train & samples.labelled
        if fold.inner:
            scores = trials.held_out(fold.recipe, fold.inner)
        else:
            scores = predict(samples, trials.fit(fold.recipe, fold.train), fold.recipe.preprocessing, rows)
        crossings.append(Ranking(samples.dangerous[rows], scores[rows]).crossing())
    return crossings
