"""Signs that a text table stops inside its last row, as one does while it is written or copied."""

import re
from collections.abc import Sequence

from geohaz.inputs.tables.cells import plain

DECIMAL = re.compile(r"[-+]?(\d*)(?:[.,](\d*))?")
UNFINISHED = re.compile(r"[-+]?\d+[.,]|[-+]?[\d.,]+[eE][-+]?|\d{4}-\d\d-\d")
FEWEST_WHOLE_NUMBERS = 3
LOST_DIGIT_RATIO = 5  # 62 after 598 and 611 has lost a digit; 98 after 104 and 101 has not


def is_cut_short(last: str, earlier: Sequence[str]) -> bool:
    """Whether a cell looks like only the start of one, beside the cells above it."""
    last, distinct = plain(last), {plain(cell) for cell in set(earlier)}
    if not last:
        return bool(distinct) and "" not in distinct
    if UNFINISHED.fullmatch(last):
        return not any(map(UNFINISHED.fullmatch, distinct))
    number = DECIMAL.fullmatch(last)
    others = [other for cell in distinct if (other := DECIMAL.fullmatch(cell)) and (other[1] or other[2])]
    if not (number and number[1] and others):
        return False
    if len(earlier) == 1 and float(number[1]) and not earlier[0].startswith(last):
        return False  # one row shows no habit, but a number below 1 is all decimals and stays in doubt
    if any(other[2] for other in others) or number[2]:
        return all(len(other[2] or "") > len(number[2] or "") for other in others)
    return len(earlier) >= FEWEST_WHOLE_NUMBERS and all(
        len(other[1]) > len(number[1]) and float(other[1]) >= LOST_DIGIT_RATIO * float(number[1])
        for other in others
    )
