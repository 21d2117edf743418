"""Input that can be read, but is unlikely to be meant. Each check refuses it before it enters the store."""

from collections.abc import Callable, Collection

import numpy as np

from geohaz.cube import date_of
from geohaz.errors import InputError
from geohaz.pipeline.store.ledger import Integers, Marks

MAX_AHEAD_DAYS = 60
STRAY_GAP_DAYS = 14  # a few dates this far from all others are on their own
IF_MEANT = "If it is meant, run once with --force."


def refuse_odd_dates(
    days: Integers, is_stored: Callable[[Integers], Marks], today: int, where: Callable[[int], str]
) -> None:
    """`days` has an item for each row of a table, and `where` names a row. A stored date has passed."""
    distinct, first_rows, counts = np.unique(days, return_index=True, return_counts=True)
    is_stray = _are_stray(distinct, counts)
    odd = np.flatnonzero(is_stray | (distinct > today + MAX_AHEAD_DAYS))
    for place in odd[~is_stored(distinct[odd])].tolist():
        day, row = int(distinct[place]), where(int(first_rows[place]))
        refuse_far_ahead(day, today, row)
        raise InputError(
            f"{row}: {date_of(day)} lies far from the table's other dates, and only {counts[place]} of "
            f"{counts.max()} stations have it. Look for a mistyped date. {IF_MEANT}"
        )


def _are_stray(days: Integers, stations: Integers) -> Marks:
    if not len(days):
        return np.zeros(0, dtype=bool)
    starts = np.flatnonzero(np.diff(days, prepend=days[0] - STRAY_GAP_DAYS - 1) > STRAY_GAP_DAYS)
    lengths = np.diff(starts, append=len(days))
    is_stray = (2 * np.maximum.reduceat(stations, starts) <= stations.max()) & (lengths <= STRAY_GAP_DAYS)
    return np.asarray(is_stray.repeat(lengths))


def refuse_far_ahead(day: int, today: int, where: str) -> None:
    if day > today + MAX_AHEAD_DAYS:
        raise InputError(
            f"{where}: {date_of(day)} is {day - today} days after today, {date_of(today)}. "
            f"Look for a mistyped date, and check the computer's clock. {IF_MEANT}"
        )


def refuse_strangers(ids: Collection[str], usual: Collection[str], where: object, winter: str) -> None:
    if ids and usual and set(ids).isdisjoint(usual):
        raise InputError(
            f"The stations in {where} ({', '.join(sorted(ids)[:3])}) share no id with those of winter "
            f"{winter} ({', '.join(sorted(usual)[:3])}). Check that this is the right input, or publish "
            f"to another folder. {IF_MEANT}"
        )


def refuse_made_up(where: object, out: object) -> None:
    raise InputError(
        f"{where} is made-up data, and {out} holds real maps. Publish it to another folder. {IF_MEANT}"
    )
