from datetime import date

import pandas as pd
import pytest

from tests.products.gis import small

# A score on every edge, one above the last and one missing. The last two stations share a position.
EDGE_SCORES = [0.02, 0.05, 0.10, 0.40, small.NAN, 0.41, 0.0]


@pytest.fixture(scope="session")
def edge_job(tmp_path_factory):
    lon = [140.021, 140.041, 140.061, 140.081, 140.121, 140.161, 140.161]
    stations = pd.DataFrame({"name": small.AWKWARD_NAME, "lon": lon, "lat": 40.051, "alt_m": 10})
    stations.index = pd.Index(list("abcdefg"), name="station")
    scores = {date(2024, 1, 7): [0.0] * 7, date(2025, 1, 6): [0.0] * 7, date(2025, 1, 7): EDGE_SCORES}
    return small.write_job(tmp_path_factory.mktemp("edges"), scores, stations, "made_up = true")


@pytest.fixture(scope="session")
def edge_output(edge_job, geohaz_cli):
    result = geohaz_cli("run", edge_job)
    assert result.returncode == 0, result.stderr
    return edge_job.parent / "out"


@pytest.fixture(scope="session")
def aomori_job(aomori, shared, tmp_path_factory):
    job = tmp_path_factory.mktemp("aomori-gis") / "job.toml"
    paths = {
        "snowpack": aomori / "snowpack",
        "scores": aomori / "stand-in-scores.csv",
        "stations": aomori / "stations.csv",
        "municipalities": aomori / "N03-21_02_210101.topojson",
        "population": shared / "data/japan/population-census-2020.csv",
    }
    sections = "".join(f"[{section}]\npath = '{path}'\n" for section, path in paths.items())
    job.write_text(f'out = "out"\nfrom = 2025-01-05\nto = 2025-01-07\n{sections}')
    return job


@pytest.fixture(scope="session")
def aomori_output(aomori_job, geohaz_cli):
    result = geohaz_cli("run", aomori_job)
    assert result.returncode == 0, result.stderr
    return aomori_job.parent / "out"
