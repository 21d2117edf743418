"""A made-up winter written as SNOWPACK 3.7.0 writes its .met and .pro files."""

from pathlib import Path

import numpy as np
import pandas as pd

from geohaz.demo.snow import LAYER_TOPS, MadeUpWinter
from geohaz.snowpack.catalogue import FEATURES, FILE_NAMES

_NAMED = list(dict.fromkeys(FILE_NAMES["met"].values()))
MET_COLUMNS = [*_NAMED[:67], *[""] * 28, *_NAMED[67:73], "", _NAMED[73]]
MET_NAMES = {feature: name for name, feature in reversed(FILE_NAMES["met"].items())} | {"": "-"}
RECORDS = {
    "0501": ("%.2f", "height [> 0: top, < 0: bottom of elem.] (cm)"),
    "0502": ("%.1f", "element density (kg m-3)"),
    "0503": ("%.2f", "element temperature (degC)"),
    "0506": ("%.1f", "liquid water content by volume (%)"),
}


def write_snowpack(winter: MadeUpWinter, stations: pd.DataFrame, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for station in stations.index:
        for suffix, text in ((".met", met_text), (".pro", pro_text)):
            (folder / f"{station}{suffix}").write_bytes(text(winter, stations, station).encode())


def met_text(winter: MadeUpWinter, stations: pd.DataFrame, station: str) -> str:
    column = stations.index.get_loc(station)
    header = [
        ",," + ",".join(map(str, range(1, len(MET_COLUMNS) + 1))),
        "ID,Date," + ",".join(MET_NAMES[name] for name in MET_COLUMNS),
        ",," + ",".join(FEATURES[name].units if name else "" for name in MET_COLUMNS),
    ]
    row = "\n0203,%s," + ",".join("%.3f" if name in winter.series else "" for name in MET_COLUMNS)
    values = [winter.series[name][:, column].tolist() for name in MET_COLUMNS if name in winter.series]
    return _header(stations, station, header) + "".join(
        map(row.__mod__, zip(_stamps(winter), *values, strict=True))
    )


def pro_text(winter: MadeUpWinter, stations: pd.DataFrame, station: str) -> str:
    column, count = stations.index.get_loc(station), len(LAYER_TOPS)
    header = ["0500,Date", *(f"{code},nElems,{meaning}" for code, (_, meaning) in RECORDS.items())]
    profile = "".join(f"\n{code},{count}" + f",{number}" * count for code, (number, _) in RECORDS.items())
    values = np.hstack([winter.layers[code][:, column] for code in RECORDS]).tolist()
    return _header(stations, station, header) + "".join(
        f"\n0500,{stamp}" + (profile % tuple(row) if row[0] else "\n0501,1,0")
        for stamp, row in zip(_stamps(winter), values, strict=True)
    )


def _stamps(winter: MadeUpWinter) -> list[str]:
    iso = np.datetime_as_string(winter.times.to_numpy(), "s").tolist()
    return [f"{stamp[8:10]}.{stamp[5:7]}.{stamp[:4]} {stamp[11:]}" for stamp in iso]


def _header(stations: pd.DataFrame, station: str, lines: list[str]) -> str:
    place = stations.loc[station]
    return (
        f"[STATION_PARAMETERS]\nStationName= {place['name']}\nLatitude= {place['lat']:.8f}\n"
        f"Longitude= {place['lon']:.8f}\nAltitude= {place['alt_m']:.0f}\nSlopeAngle= 0.00\nSlopeAzi= 0.00\n\n"
        "[HEADER]\n#geohaz demo: made-up data in the layout of Snowpack version 3.7.0 (research mode)\n"
        + "\n".join(lines)
        + "\n\n[DATA]"
    )
