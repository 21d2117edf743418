"""What SNOWPACK's files cannot always reveal about the run that wrote them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadSettings:
    """The switches carry SNOWPACK's own names. None lets the file's mass balance decide."""

    cumsum_mass: bool | None = None
    precip_rates: bool | None = None
    avgsum_time_series: bool = True
    model_step_minutes: float = 15
    file_utc_offset_h: float | None = None  # the clock of files that state none
    time_zone: str | None = None  # the map's; None takes the zone at each file's position
    pattern: tuple[str, ...] = ()  # globs that choose the files; none chooses all
