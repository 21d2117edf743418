"""Choosing a recipe by held-out folds, for `best` and `+tuned`."""

from geohaz.model.fitting.recipes import BALANCES, BEST, Preprocessing, Recipe, family_recipe, parse_estimator
from geohaz.model.fitting.splits import Split
from geohaz.model.fitting.trials import Trials
from geohaz.model.runtime.card import STUDY_ESTIMATOR
from geohaz.model.verification.intervals import precision_gain
from geohaz.model.verification.measures import Ranking

EVENTS_TO_COMPARE = 30
EVENTS_FOR_BOOSTING = 200
CLEAR_GAIN = 0.02
CHALLENGERS = (STUDY_ESTIMATOR, "extra-trees", "boosted", "boosted-blend", "blend")


def candidates(estimator: str, trials: Trials, split: Split | None) -> tuple[Recipe, ...]:
    """The recipes that an estimator may turn out to be. The first stands unless another beats it."""
    if estimator != BEST:
        return parse_estimator(estimator)[: None if split else 1]
    events = trials.samples.counts(split.among)[0] if split else 0
    if events < EVENTS_TO_COMPARE:
        return (family_recipe(STUDY_ESTIMATOR),)
    favourite = "boosted-blend" if events >= EVENTS_FOR_BOOSTING else STUDY_ESTIMATOR
    recipes = [family_recipe(family) for family in dict.fromkeys((favourite, *CHALLENGERS))]
    variants = [Preprocessing(balance) for balance in BALANCES] if events < EVENTS_FOR_BOOSTING else []
    if trials.samples.source == "snowpack":  # a table to be scored need not hold the days before
        variants.append(Preprocessing(changes=True))
    if not trials.samples.original.all():
        variants.append(Preprocessing(reruns=True))
    return (*recipes, *(family_recipe(favourite, preprocessing) for preprocessing in variants))


def choose(estimator: str, trials: Trials, split: Split | None) -> Recipe:
    """Tuning takes the highest average precision. `best` leaves its favourite only for a clear gain."""
    recipes = candidates(estimator, trials, split)
    if split is None or len(recipes) == 1:
        return recipes[0]
    trials.prepare((recipe, split) for recipe in recipes)
    samples = trials.samples
    rows = split.among & samples.labelled
    labels, scores = (
        samples.dangerous[rows],
        {recipe: trials.held_out(recipe, split)[rows] for recipe in recipes},
    )
    if estimator != BEST:
        return max(recipes, key=lambda recipe: Ranking(labels, scores[recipe]).average_precision())
    gains = {
        recipe: precision_gain(
            labels, scores[recipe], scores[recipes[0]], samples.week[rows], len(recipes) - 1
        )
        for recipe in recipes[1:]
    }
    clear = [recipe for recipe, gain in gains.items() if gain.low > 0 and gain.value >= CLEAR_GAIN]
    return max(clear, key=lambda recipe: gains[recipe].value, default=recipes[0])
