"""The time zone of a set of places."""

from collections import Counter

import numpy as np
from numpy.typing import ArrayLike

SAMPLE_PLACES = 200


def time_zone_at(lon: ArrayLike, lat: ArrayLike) -> str | None:
    """The zone of most of the places, such as "Asia/Tokyo". None if none has a position."""
    from tzfpy import get_tz

    places = np.column_stack([np.ravel(lon), np.ravel(lat)]).astype("float64")
    places = places[~np.isnan(places).any(axis=1)]
    zones = Counter(get_tz(*place) for place in places[:: len(places) // SAMPLE_PLACES + 1].tolist())
    # A point just off a coast gets a nautical zone, which knows no summer time.
    return max(filter(None, zones), key=lambda zone: (not zone.startswith("Etc/"), zones[zone]), default=None)
