"""Why a station-day scored as it did, and one station's winter for the case plot."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from geohaz.cube import Winters, winter_name
from geohaz.errors import InputError
from geohaz.ids import match_ids
from geohaz.model.labelling.days import made_up_rows
from geohaz.model.runtime.card import LayerName
from geohaz.model.runtime.colours import MATCHED, Colouring
from geohaz.model.runtime.saved import LayerModel
from geohaz.model.samples import Samples
from geohaz.model.scoring import SCORE_COLUMNS, Models, feature_words, score_table, table_rows
from geohaz.scheme import Scheme

WEATHER = ("air_temp", "snow_depth", "rain", "snowfall")


@dataclass(frozen=True)
class DayExplanation:
    """`average` and every `share` in `features` add up to `score`. Without snow there are no features."""

    station: str
    date: str
    score: float
    average: float
    features: pd.DataFrame


@dataclass(frozen=True)
class CaseStudy:
    """`days` has the weather and the scores, by date. `elements` is as from `read_water_content`.

    `trained_on` is None for a model that came without its training days.
    """

    station: str
    winter: str
    days: pd.DataFrame
    accidents: dict[LayerName, list[pd.Timestamp]]
    trained_on: bool | None
    elements: pd.DataFrame | None
    made_up: bool
    schemes: dict[LayerName, Scheme]
    colour_notes: dict[LayerName, str]


def at_station(table: pd.DataFrame, station: str) -> pd.DataFrame:
    found = match_ids([station], table["station"].unique()).get(station)
    if found is None:
        known = ", ".join(table["station"].unique()[:10])
        raise InputError(f"There are no days of the station '{station}'. Give one such as {known}.")
    days = table[table["station"] == found]
    return days[days["rerun"] == 0] if "rerun" in days else days


def explain_day(model: LayerModel, days: pd.DataFrame, date: pd.Timestamp | str) -> DayExplanation:
    """`days` is one station's feature table. Each split's change in score is credited to its feature."""
    date = pd.Timestamp(date)
    station, day = days["station"].iloc[0], f"{date:%Y-%m-%d}"
    row, rows = np.flatnonzero(days["date"] == date)[:1], table_rows(model, days)
    if not (rows.scorable | rows.snow_free)[row].any():
        raise InputError(
            f"Station {station} has no score on {day}: that day is absent, incomplete or lacks a feature. "
            f"Its days run from {days['date'].min():%Y-%m-%d} to {days['date'].max():%Y-%m-%d}."
        )
    values = rows.features(row)
    scores, shares = model.ensemble.predict(values)
    units = ["" if column.units == "1" else column.units for column in model.card.inputs]
    features = pd.DataFrame(
        {
            "feature": model.card.features,
            "words": [phrase.en for phrase in feature_words(model)],
            "value": values[0],
            "training_mean": model.ensemble.scaling.mean,
            "units": units * (1 + model.card.history_days),
            "share": shares[0].astype("float64"),
        }
    ).sort_values("share", ascending=False, kind="stable", ignore_index=True)
    if rows.snow_free[row].all():
        return DayExplanation(station, day, 0.0, 0.0, features[:0])
    return DayExplanation(
        station, day, float(scores[0]), float(scores[0] - features["share"].sum()), features
    )


def station_case(
    models: Models,
    samples: dict[LayerName, Samples],
    days: pd.DataFrame,
    when: int | pd.Timestamp | None = None,
    elements: pd.DataFrame | None = None,
    colourings: Mapping[LayerName, Colouring] | None = None,
) -> CaseStudy:
    """`days` is one station's feature table. `when` is a winter or a day in it; by default the last."""
    winters, station = Winters(*models.main.card.winter_start), days["station"].iloc[0]
    of_day = winters.of(days["date"])
    winter = when if isinstance(when, int) else int(winters.of(when) if when else of_day.max())
    if winter not in of_day:
        known = ", ".join(map(winter_name, np.unique(of_day)))
        raise InputError(f"Station {station} has no days in winter {winter_name(winter)}. It has {known}.")
    scores = score_table(models, days).filter(SCORE_COLUMNS.values())
    series = days.filter(["date", *WEATHER]).join(scores)[of_day == winter]
    here = {
        layer: (some.days["station"] == station) & (some.winter == winter) for layer, some in samples.items()
    }
    accidents = {
        layer: some.days["date"][here[layer] & some.labelled & some.dangerous].tolist()
        for layer, some in samples.items()
    }
    if elements is not None:
        elements = elements[winters.of(elements["time"]) == winter]
    cards = models.cards
    colourings = colourings or dict.fromkeys(cards, MATCHED)
    return CaseStudy(
        station,
        winter_name(winter),
        series.drop_duplicates("date").set_index("date").sort_index().asfreq("D"),
        accidents,
        any((rows & samples[layer].labelled).any() for layer, rows in here.items()) if samples else None,
        elements if elements is not None and len(elements) else None,
        bool(made_up_rows(days).any()),
        {layer: colourings[layer].scheme_of(card) for layer, card in cards.items()},
        {layer: note.en for layer, card in cards.items() if (note := colourings[layer].note_on(card))},
    )


def training_table(samples: dict[LayerName, Samples]) -> pd.DataFrame:
    """The real run's days that a model folder holds, as a feature table."""
    keys = ["station", "date", "made_up"]
    parts = [
        some.days[keys].join(pd.DataFrame(some.values, columns=some.inputs))[some.original]
        for some in samples.values()
    ]
    return pd.concat(parts).drop_duplicates(["station", "date"], ignore_index=True)
