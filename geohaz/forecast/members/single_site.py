"""Willis Danielson's perceptron: trained on one site, a day at a time, with dropout left on for its bands.

The post leaves the training open. Here: the site's z-scores, squared error, Adam, 100 epochs.
"""

from collections.abc import Callable
from functools import cached_property
from typing import ClassVar, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax

from geohaz.errors import InputError
from geohaz.forecast.cases import WINDOW_DAYS, Cases
from geohaz.forecast.days import YEAR_DAYS
from geohaz.forecast.members.base import Member
from geohaz.forecast.members.networks import (
    Rows,
    in_chunks,
    shuffled_batches,
    trained,
    weights_of,
    with_weights,
)
from geohaz.forecast.quantiles import LEADS, QUANTILES, Floats, Mask

DROPOUT, PASSES = 0.15, 300
EPOCHS, BATCH, LEARNING_RATE = 100, 128, 1e-4
MIN_DAYS_KNOWN = 54


class SitePerceptron(eqx.Module):
    first: eqx.nn.Linear
    second: eqx.nn.Linear
    last: eqx.nn.Linear

    def __init__(self, key: jax.Array) -> None:
        keys = jax.random.split(key, 3)
        self.first = eqx.nn.Linear(WINDOW_DAYS + 2, 128, key=keys[0])
        self.second = eqx.nn.Linear(128, 64, key=keys[1])
        self.last = eqx.nn.Linear(64, "scalar", key=keys[2])

    def __call__(self, window: jax.Array, day_of_season: jax.Array, key: jax.Array) -> jax.Array:
        angle = 2 * jnp.pi * day_of_season / YEAR_DAYS
        hidden = jax.nn.relu(self.first(jnp.append(window, jnp.array([jnp.sin(angle), jnp.cos(angle)]))))
        return self.last(jax.nn.relu(self.second(eqx.nn.Dropout(DROPOUT)(hidden, key=key))))


class MedianFedBack(Member):
    """As the post describes it. It learns from the first station that has enough days."""

    separate_paths: ClassVar[bool] = False

    @staticmethod
    def supports(cases: Cases) -> Mask:
        return cases.days_known(WINDOW_DAYS) >= MIN_DAYS_KNOWN

    @classmethod
    def fit(cls, cases: Cases, seed: int) -> Self:
        swe_mm = cases.record.swe_mm[cases.station.min()]
        mean_mm, spread_mm = np.nanmean(swe_mm), max(np.nanstd(swe_mm), 1)
        spans = np.lib.stride_tricks.sliding_window_view((swe_mm - mean_mm) / spread_mm, WINDOW_DAYS + 1)
        whole = np.flatnonzero(~np.isnan(spans).any(axis=1))
        if not len(whole):
            site = cases.record.stations[cases.station.min()]
            raise InputError(f"Site {site} has no {WINDOW_DAYS + 1} days in a row. List another site first.")
        rows = (spans[whole, :-1], (whole + WINDOW_DAYS - 1) % YEAR_DAYS, spans[whole, -1])
        start, dropout = jax.random.split(jax.random.key(seed))
        batches = shuffled_batches(len(whole), BATCH, EPOCHS, seed)
        network = trained(
            SitePerceptron(start), _squared_error, rows, batches, optax.adam(LEARNING_RATE), dropout
        )
        return cls(
            weights_of(network) | {"scaling_mm": np.array([mean_mm, spread_mm]), "seed": np.array(seed)}
        )

    @cached_property
    def network(self) -> SitePerceptron:
        return with_weights(SitePerceptron, self.arrays)

    def change_mm(self, cases: Cases) -> Floats:
        mean_mm, spread_mm = self.arrays["scaling_mm"].astype("float32")
        keys = jax.random.split(jax.random.key(int(self.arrays["seed"])), (len(LEADS), PASSES))
        run = eqx.Partial(_passes, self.network, keys, self.separate_paths)
        quantiles = in_chunks(
            lambda *rows: np.quantile(_for_each_case(run, *rows), QUANTILES, axis=-1).transpose(1, 2, 0),
            8,
            (cases.window_mm - mean_mm) / spread_mm,
            cases.day_of_season.astype("float32"),
        )
        return np.asarray(quantiles * spread_mm + mean_mm - cases.swe_mm[:, None, None], dtype="float32")


class SeparatePaths(MedianFedBack):
    """As the author's repository describes it: each pass feeds back its own value."""

    separate_paths = True


def _squared_error(network: SitePerceptron, row: Rows, key: jax.Array) -> jax.Array:
    window, day_of_season, following = row
    return jnp.square(network(window, day_of_season, key) - following)


@eqx.filter_jit
def _for_each_case(run: Callable[..., jax.Array], *rows: Floats) -> jax.Array:
    return jax.vmap(run)(*rows)


def _passes(
    network: SitePerceptron, keys: jax.Array, separate: bool, window: jax.Array, day: jax.Array
) -> jax.Array:
    """(lead, pass). All cases share the dropout masks, so none depends on which others are asked for."""

    def step(window: jax.Array, inputs: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        days_on, keys = inputs
        passes = jax.vmap(network, in_axes=(0 if separate else None, None, 0))(window, day + days_on, keys)
        fed_back = passes if separate else jnp.median(passes)
        return jnp.concatenate([window[..., 1:], fed_back[..., None]], axis=-1), passes

    start = jnp.tile(window, (PASSES, 1)) if separate else window
    return jax.lax.scan(step, start, (jnp.asarray(LEADS - 1), keys))[1]
