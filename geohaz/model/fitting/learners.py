"""Fitting scikit-learn's classifiers behind the study's imputer and scaler."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

SEED = 42
SMOTE_NEIGHBOURS = 5
LARGEST_FLOAT32 = float(np.finfo("float32").max)

_forest = partial(RandomForestClassifier, n_estimators=100, random_state=SEED)
_extra_trees = partial(ExtraTreesClassifier, n_estimators=100, random_state=SEED)
# Early stopping would set aside random days, and with them some of the few events.
_boosted = partial(HistGradientBoostingClassifier, early_stopping=False, random_state=SEED)
_neighbours = partial(KNeighborsClassifier, weights="distance")

LEARNERS: dict[str, Callable[[], Any]] = {
    "forest": _forest,
    "forest-smooth": partial(_forest, min_samples_leaf=5),
    "forest-wide": partial(_forest, min_samples_leaf=2, max_features=0.25),
    "extra-trees": _extra_trees,
    "extra-trees-smooth": partial(_extra_trees, min_samples_leaf=5),
    "extra-trees-wide": partial(_extra_trees, min_samples_leaf=2, max_features=0.5),
    "boosted": _boosted,
    "boosted-random": partial(_boosted, max_features=0.3, max_leaf_nodes=16, l2_regularization=1.0),
    "boosted-shallow": partial(_boosted, max_features=0.5, max_depth=3, max_iter=150, l2_regularization=1.0),
    "neighbours": partial(_neighbours, n_neighbors=25),
    "neighbours-few": partial(_neighbours, n_neighbors=10),
    "neighbours-many": partial(_neighbours, n_neighbors=75),
    "svm": SVC,
    "svm-soft": partial(SVC, C=0.1),
    "svm-hard": partial(SVC, C=10),
}


@dataclass(frozen=True)
class FittedLearner:
    preparation: Pipeline
    classifier: Any

    def predict(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        scaled = _as_float32(self.preparation.transform(features))
        with threadpool_limits(1, "openmp"):
            if isinstance(self.classifier, SVC):  # its probabilities would cost five more fits
                return np.asarray(expit(self.classifier.decision_function(scaled)))
            return np.asarray(self.classifier.predict_proba(scaled)[:, 1], dtype="float64")


def fit_learner(
    learner: str, balance: str | None, features: NDArray[np.float64], labels: NDArray[np.bool_]
) -> FittedLearner:
    # Without keep_empty_features, an empty column would vanish and shift every name after it.
    preparation = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler())
    scaled = _as_float32(preparation.fit_transform(features))
    classifier = LEARNERS[learner]()
    # Fits run side by side, and OpenMP's threads would spin against each other.
    with threadpool_limits(1, "openmp"):
        if balance == "weights":
            classifier.set_params(class_weight="balanced")
        elif balance:
            scaled, labels = _resampled(balance, scaled, labels)
        if isinstance(classifier, KNeighborsClassifier):
            classifier.set_params(n_neighbors=min(classifier.n_neighbors, len(labels)))
        return FittedLearner(preparation, classifier.fit(scaled, labels))


def _as_float32(scaled: NDArray[np.float64]) -> NDArray[np.float32]:
    """Forests make this cast themselves. Making it for all lets every tree model share one predictor."""
    return scaled.clip(-LARGEST_FLOAT32, LARGEST_FLOAT32).astype("float32")


def _resampled(
    balance: str, scaled: NDArray[np.float32], labels: NDArray[np.bool_]
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    from imblearn.over_sampling import SMOTE, RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    neighbours = min(SMOTE_NEIGHBOURS, int(np.bincount(labels).min()) - 1)
    if balance == "undersample":
        sampler = RandomUnderSampler(random_state=SEED)
    elif neighbours:
        sampler = SMOTE(k_neighbors=neighbours, random_state=SEED)
    else:  # a lone event has no neighbour to interpolate towards
        sampler = RandomOverSampler(random_state=SEED)
    scaled, labels = sampler.fit_resample(scaled, labels)
    return scaled, labels
