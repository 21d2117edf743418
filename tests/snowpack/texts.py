"""Small .smet files and matching profiles, written from a few columns."""

import numpy as np
import pandas as pd

from tests.snowpack.test_rules import PROFILE, pro

AOMORI = {"latitude": 40.5, "longitude": 140.5, "altitude": 100}


def smet(columns, hours=24, step_h=1, start="2025-01-07", **header):
    """Columns hold one value, or one for each row. A header value of None leaves its key out."""
    times = pd.date_range(start, periods=hours // step_h + 1, freq=f"{step_h}h")[1:]
    header = AOMORI | {"nodata": -999} | header | {"fields": " ".join(["timestamp", *columns])}
    values = np.column_stack([np.broadcast_to(column, len(times)) for column in columns.values()])
    return (
        "SMET 1.1 ASCII\n[HEADER]\n"
        + "".join(f"{key} = {value}\n" for key, value in header.items() if value is not None)
        + "[DATA]\n"
        + "".join(
            f"{time:%Y-%m-%dT%H:%M:%S} " + " ".join(f"{value:.4f}" for value in row) + "\n"
            for time, row in zip(times, values, strict=True)
        )
    )


def profiles(densities):
    """Hourly from 01:00 on 7 January 2025."""
    return pro([PROFILE.replace("400.0,300.0,100.0", ",".join([f"{value:.1f}"] * 3)) for value in densities])


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder
