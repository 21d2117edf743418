"""Latitudes and longitudes in one cell: 40.82, 40°49′18″N, 北緯40度49分18秒 or 40:49:18."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from geohaz.inputs.tables.cells import BLANKS, NUMBER, CellError, plain

HEMISPHERES = {
    "lat": {"n": 1, "北緯": 1, "s": -1, "南緯": -1},
    "lon": {"e": 1, "東経": 1, "w": -1, "西経": -1},
}
_SIDE = "|".join(side for sides in HEMISPHERES.values() for side in sides)
_PART = r"\d+(?:[.,]\d+)?"
# NFKC has made º an o, ˚ and ゜ combining marks, and ″ two primes. An s is seconds only after an m.
ANGLE = re.compile(
    rf"(?P<before>{_SIDE})? ?(?P<sign>[-+])?(?P<degrees>{_PART})"
    rf"(?:(?: ?[°o\u030a\u309a度d:-] ?| )"
    rf"(?:(?P<minutes>{_PART})(?:(?: ?(?:['′’分:-]|(?P<m>m)) ?| )"
    rf"(?:(?P<seconds>{_PART}) ?(?:[\"”秒]|['′’]{{2}}|(?(m)s|))?)?)?)?)?"
    rf" ?(?P<after>{_SIDE})?"
)
NO_POSITION = "is not a position. Write decimal degrees such as 40.8217, or 40°49′18″."


def parse_degrees(
    texts: Sequence[str], axis: str, parse_plain: Callable[[Sequence[str]], NDArray[np.float64]]
) -> NDArray[np.float64]:
    """One column of `axis`, "lon" or "lat". `parse_plain` reads the cells that are ordinary numbers."""
    texts = [" ".join(plain(text).casefold().split()) for text in texts]
    is_plain = [text in BLANKS or NUMBER.fullmatch(re.sub("[.,]", "", text)) for text in texts]
    degrees = parse_plain([text if bare else "" for text, bare in zip(texts, is_plain, strict=True)])
    for position, text in enumerate(texts):
        if not is_plain[position]:
            try:
                degrees[position] = _angle(text, axis)
            except ValueError as error:
                raise CellError(position, str(error)) from None
    return degrees


def _angle(text: str, axis: str) -> float:
    angle = ANGLE.fullmatch(text)
    if not angle or (angle["before"] and angle["after"]):
        raise ValueError(NO_POSITION)
    parts = [float(part.replace(",", ".")) for part in angle.group("degrees", "minutes", "seconds") if part]
    if any(part >= 60 for part in parts[1:]) or not all(part.is_integer() for part in parts[:-1]):
        raise ValueError(f"has minutes or seconds that cannot be right, so it {NO_POSITION}")
    sign = -1 if angle["sign"] == "-" else 1
    if side := angle["before"] or angle["after"]:
        if side not in HEMISPHERES[axis]:
            raise ValueError("names the other axis. Latitude and longitude look swapped: swap them.")
        if angle["sign"] and sign != HEMISPHERES[axis][side]:
            raise ValueError("has a sign and a hemisphere that disagree. Keep one.")
        sign = HEMISPHERES[axis][side]
    return sign * sum(part / 60.0**place for place, part in enumerate(parts))
