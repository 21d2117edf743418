"""Writes folders.tar.xz. Run it here, with release c0c3769 first on PYTHONPATH. All values are made up."""

import json
import tarfile
import tempfile
from datetime import date, timedelta
from pathlib import Path

from geohaz.pipeline.job_file import load_job
from geohaz.pipeline.run import run_job

LAST_WINTER, THIS_WINTER, TODAY = date(2024, 1, 10), date(2025, 1, 9), date(2025, 1, 10)
JOB = """out = "out"
snowpack = "snowpack"
scores = "scores.csv"
stations = "stations.csv"
municipalities = "towns.geojson"
[grid]
cell_m = 8000
"""


def town(name, west, east):
    ring = [[west, 40.5], [east, 40.5], [east, 40.7], [west, 40.7], [west, 40.5]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    return {"type": "Feature", "properties": {"code": name, "name": name}, "geometry": geometry}


def deliver(folder, first, count):
    days = [first + timedelta(number) for number in range(count)]
    rows = [f"{day},{station},{score}\n" for day in days for station, score in (("A", 0.9), ("B", 0.0))]
    (folder / "scores.csv").write_text("date,station,score\n" + "".join(rows))
    for station, load in (("A", 800), ("B", 50)):
        stamps = (f"{day:%Y-%m-%d}T{hour:02}:00" for day in days for hour in range(1, 25))
        header = "SMET 1.1 ASCII\n[HEADER]\nnodata = -999\nfields = timestamp HS_mod SWE\n[DATA]\n"
        (folder / f"snowpack/{station}.smet").write_text(
            header + "".join(f"{at} 100 {load}\n" for at in stamps)
        )


def anonymous(member):
    return None if "compiled" in member.name else member.replace(uid=0, gid=0, uname="", gname="", deep=False)


with tempfile.TemporaryDirectory() as scratch, tarfile.open("folders.tar.xz", "w:xz") as archive:
    folder = Path(scratch)
    (folder / "snowpack").mkdir()
    (folder / "job.toml").write_text(JOB)
    (folder / "stations.csv").write_text("station,lat,lon\nA,40.6,140.0\nB,40.6,140.1\n")
    towns = [town("west", 139.9, 140.05), town("east", 140.05, 140.3)]
    (folder / "towns.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": towns}))
    for first, count in ((LAST_WINTER, 2), (THIS_WINTER, 5)):  # the last three days are forecasts
        deliver(folder, first, count)
        run_job(load_job(folder / "job.toml"), today=TODAY)
    archive.add(folder, ".", filter=anonymous)
