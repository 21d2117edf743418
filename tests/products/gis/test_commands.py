from datetime import date

import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr

from geohaz.errors import InputError
from geohaz.pipeline.job_file import load_job
from geohaz.pipeline.reporting import export_days, report_coverage
from tests.products.gis import small

JANUARY = date(2025, 1, 1), date(2025, 1, 31)


def test_coverage_prints_the_gaps_and_needs_no_earlier_run(geohaz_cli, tmp_path):
    result = geohaz_cli("coverage", small.write_job(tmp_path), "--out", tmp_path / "report")
    assert result.returncode == 0, result.stderr
    assert "1 whose stations are silent\n     2 without a station" in result.stdout
    assert {path.suffix for path in (tmp_path / "report").iterdir()} == {".html", ".csv", ".xlsx"}
    assert b"index.html" not in (tmp_path / "report/coverage.html").read_bytes()


def test_a_report_is_not_in_the_way_of_a_later_run(geohaz_cli, tmp_path):
    job = small.write_job(tmp_path)
    assert report_coverage(load_job(job))[1] == tmp_path / "out/reports/2024-25"
    result = geohaz_cli("run", job)
    assert result.returncode == 0, result.stderr


def test_the_command_and_the_run_report_alike(aomori_job, aomori_output, tmp_path):
    report_coverage(load_job(aomori_job), tmp_path)
    published = aomori_output / "winters/2024-25/coverage.csv"
    assert (tmp_path / "coverage.csv").read_bytes() == published.read_bytes()
    areas = pd.read_csv(published)
    assert (len(areas), areas["population"].sum()) == (40, 1_237_984)
    assert (areas["stations"].sum(), areas["stations_reporting"].sum()) == (23, 22)


def test_the_newest_winter_is_the_default(edge_job, edge_output):
    job, folder = load_job(edge_job), edge_job.parent / "report"
    assert report_coverage(job, folder)[0].last == date(2025, 1, 7)
    assert report_coverage(job, folder, "2023-24")[0].last == date(2024, 1, 7)
    assert b'href="../out/index.html#view=municipality' in (folder / "coverage.html").read_bytes()


def test_an_export_holds_the_published_rasters(aomori_job, aomori_output, geohaz_cli, tmp_path):
    dates = ("--from", "2025-01-06", "--to", "2025-01-07")
    result = geohaz_cli("export", aomori_job, *dates, "--layer", "snow_load", "--out", tmp_path / "load.nc")
    assert result.returncode == 0, result.stderr
    with xr.open_dataset(tmp_path / "load.nc") as days:
        assert "danger" not in days
        with rasterio.open(aomori_output / "days/2025-01-07/snow_load.tif") as raster:
            np.testing.assert_equal(days["snow_load"].sel(time="2025-01-07").values, raster.read(1))


def test_an_export_can_span_winters(edge_job, tmp_path):
    dates = export_days(load_job(edge_job), date(2024, 1, 1), JANUARY[1], tmp_path / "all.gpkg")
    assert (dates[0], dates[-1]) == (date(2024, 1, 7), date(2025, 1, 7))


@pytest.mark.parametrize(
    ("days", "name", "layers", "message"),
    [
        (JANUARY, "a.tif", (), r"End its name with \.gpkg"),
        (JANUARY[::-1], "a.nc", (), "after it ends"),
        ((date(2020, 1, 1), date(2020, 1, 2)), "a.png", (), "no day to map from 2020-01-01"),
        (JANUARY, "a.gpkg", ["depth"], "no layer 'depth'.*Choose from: danger"),
    ],
)
def test_a_refused_export_leaves_the_old_file(edge_job, tmp_path, days, name, layers, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=message):
        export_days(load_job(edge_job), *days, tmp_path / name, layers)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("winter", "message"), [("2024-26", "not a winter"), ("1999-00", "no day to map")])
def test_a_wrong_winter_is_refused(edge_job, tmp_path, winter, message):
    with pytest.raises(InputError, match=message):
        report_coverage(load_job(edge_job), tmp_path, winter)
