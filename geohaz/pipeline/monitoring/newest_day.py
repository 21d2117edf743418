"""What a winter's record says of its newest day, so that a run with nothing new can still report on it."""

import numpy as np

from geohaz.cube import GAPS, MISSING, OBSERVED, OLD_FORECAST, date_of, day_number
from geohaz.pipeline.publish.folders import Record
from geohaz.pipeline.winters.winter import Winter
from geohaz.products.content import Season, observed_stations


def newest_day_summary(winter: Winter, season: Season) -> Record:
    """The newest day is the last up to today, whatever it rests on."""
    publication, areas = winter.publication, winter.edition.municipalities
    names = [layer.name for layer in publication.layers]
    notes = [note.en for note in publication.presentation.notes]
    summary: Record = {
        "layers": names,
        "notes": [*notes, *areas.attrs.get("notes", ())],
        "problems": [*areas.attrs.get("problems", ()), *publication.region.notes],
        "newest": None,
    }
    past = [row for row, day in enumerate(season.dates) if day <= winter.inputs.today]
    if not past:
        return summary
    row, ids, arrays = past[-1], winter.edition.stations.index, season.stations
    is_known = {name: ~np.isnan(arrays[name][row]) for name in names}
    observed_rows = np.flatnonzero(observed_stations(arrays, publication.layers)[: row + 1].any(axis=1))
    gaps: dict[str, dict[str, str | None]] = {}
    forecasts = {}
    stored_row = day_number(season.dates[row]) - winter.standing.days.start
    for name in names:
        gap = arrays[f"{name}_gap"][row]
        for column in np.flatnonzero(gap).tolist():
            gaps.setdefault(ids[column], {})[name] = GAPS[gap[column]]
        expired_made = winter.standing.forecasts(winter.methods.sources_of(name))[0][stored_row]
        made = np.where(gap == OLD_FORECAST, expired_made, arrays[f"{name}_made"][row])
        if (made != OBSERVED).any():
            forecasts[name] = {
                "made": date_of(int(made[made != OBSERVED].min())),
                "stations": ids[made != OBSERVED].tolist(),
                "expired": int((gap == OLD_FORECAST).sum()),
            }
    is_silent = arrays["status"][row] == MISSING
    summary["newest"] = {
        "date": season.dates[row],
        "observed": season.dates[observed_rows[-1]] if len(observed_rows) else None,
        "stations": len(ids),
        "reporting": int((~is_silent).sum()),
        "reporting_by_layer": {name: int(known.sum()) for name, known in is_known.items()},
        "last_reported": dict(zip(ids[is_silent], _last_stored(winter, stored_row, is_silent), strict=True)),
        "gaps": gaps,
        "forecasts": forecasts,
    }
    return summary


def _last_stored(winter: Winter, row: int, marked: np.ndarray) -> list[str | None]:
    """Each marked station's last day with a value before this row, published or not."""
    standing = winter.standing
    known = np.zeros((row + 1, marked.sum()), dtype=bool)
    for source in standing.sources.values():
        known[:row] |= ~np.isnan(source.values[:row, :, marked]).all(axis=1)
    return [str(date_of(standing.days[np.flatnonzero(days)[-1]])) if days.any() else None for days in known.T]
