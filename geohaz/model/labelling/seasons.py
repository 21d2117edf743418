"""Where in its winter a day lies, and when the spring that training did not see begins."""

from datetime import date

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geohaz.cube import Winters

SEEN_PERCENTILE = 95
COMMON_YEAR = 2001


def day_of_winter(dates: ArrayLike, winters: Winters) -> NDArray[np.int64]:
    months = (winters.of(dates) - 1970) * 12 + winters.start_month - 1
    first_days = months.astype("datetime64[M]").astype("datetime64[D]") + np.timedelta64(
        winters.start_day - 1, "D"
    )
    return np.asarray(np.asarray(dates, dtype="datetime64[D]") - first_days, dtype="int64")


def spring_from_day(training_dates: ArrayLike, winters: Winters) -> int:
    """The start of the calendar's spring or, if that is later, the day by which training thins out."""
    is_southern = winters.start_month <= 6
    spring = date(COMMON_YEAR, 9, 1) if is_southern else date(COMMON_YEAR + 1, 3, 1)
    seen_until = np.percentile(day_of_winter(training_dates, winters), SEEN_PERCENTILE)
    return max((spring - winters.first_day(COMMON_YEAR)).days, int(seen_until) + 1)
