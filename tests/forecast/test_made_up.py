"""A job's `made_up` marks a forecaster, and never lets one use real records."""

import pandas as pd
import pytest

from geohaz.errors import InputError
from geohaz.forecast.store import load_forecaster
from geohaz.inputs.swe import Conventions, read_records, read_sites
from tests.model.commands import geohaz
from tests.model.test_format1 import STORED


@pytest.fixture
def options(tmp_path):
    pd.read_csv(STORED / "swe.csv").drop(columns="made_up").to_csv(tmp_path / "swe.csv", index=False)
    (tmp_path / "job.toml").write_text("made_up = true\n")
    record = ("--swe", tmp_path / "swe.csv", "--units", "mm", "--dating", "end")
    return (*record, "--job", tmp_path / "job.toml", "--out", tmp_path)


def test_a_jobs_word_makes_a_forecaster_made_up(options, tmp_path):
    geohaz("forecast", "train", "--method", "climatology", *options)
    assert load_forecaster(tmp_path).made_up


def test_a_jobs_word_does_not_let_a_made_up_forecaster_use_real_records(options):
    with pytest.raises(InputError, match="trained on made-up data"):
        geohaz("forecast", "predict", "--model", STORED / "forecaster", *options)


def test_a_record_with_made_up_and_real_rows_is_refused(tmp_path):
    (tmp_path / "r.csv").write_text("station,date,swe_mm,made_up\nA,2025-01-07,9,1\nB,2025-01-07,9,\n")
    with pytest.raises(InputError, match="made up and some are real"):
        read_records([tmp_path / "r.csv"], Conventions("mm", "end"))


def test_a_table_of_sites_keeps_its_records_mark(tmp_path):
    (tmp_path / "sites.csv").write_text(f"station,swe_file\nA,{STORED / 'swe.csv'}\n")
    assert read_sites(tmp_path / "sites.csv", Conventions("mm", "end")).attrs["made_up"] == 1
