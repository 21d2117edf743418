"""Made-up and real files never share a cube, since a made-up model may score only made-up snow."""

from collections.abc import Mapping

from geohaz.errors import InputError
from geohaz.snowpack.header import HeaderPlace


def is_made_up(places: Mapping[str, HeaderPlace | None]) -> bool:
    """Whether all are made up. A mix is refused, and named by the keys. None is a file that is unreadable."""
    first = {place.made_up: name for name, place in reversed(list(places.items())) if place}
    if len(first) > 1:
        raise InputError(
            f"{first[True]} is made-up data and {first[False]} is not, so they cannot be read together. "
            "Keep them in separate folders."
        )
    return True in first
