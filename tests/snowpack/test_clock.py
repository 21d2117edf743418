"""The clock that a file states, and the one that its sunlight shows."""

import lzma
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from geohaz.errors import InputError
from geohaz.snowpack.clock import Clock
from geohaz.snowpack.features import read_features
from geohaz.snowpack.folder import find_runs
from geohaz.snowpack.run_warnings import station_warnings
from geohaz.snowpack.settings import ReadSettings
from geohaz.snowpack.state import FROM_THE_START, StationFiles
from geohaz.snowpack.station import read_station
from tests.snowpack.texts import profiles, smet, write

TOKYO = ReadSettings(time_zone="Asia/Tokyo")
# In UTC, the Japanese day of 8 January has the last 9 of the first rows and 15 of the second.
TWO_DAYS = [430] * 24 + [230] * 24


def on_8_january(cube, name):
    return cube[name].sel(date="2025-01-08").item()


def reading_of(folder, settings=TOKYO, known=None):
    return read_station(settings, StationFiles("a", find_runs(folder)["a"], known.states if known else {}))


def sunny(days, noon_h, **options):
    hour = (np.arange(days * 24) + 0.5 - noon_h + 12) % 24 - 12
    light = np.where(abs(hour) < 5, 400 * np.cos(hour * np.pi / 10), 0)
    return smet({"SWE": 100, "ISWR_h": light}, days * 24, **options)


def warnings_of(folder, settings=TOKYO):
    return station_warnings("a", reading_of(folder, settings).states["a"], settings)


@pytest.mark.parametrize("settings", [TOKYO, ReadSettings(), replace(TOKYO, file_utc_offset_h=0)])
def test_a_smets_tz_moves_it_and_its_profiles_to_the_maps_clock(settings, tmp_path):
    write(tmp_path, {"a.smet": smet({"SWE": TWO_DAYS}, 48, tz="0 # UTC"), "a.pro": profiles(TWO_DAYS)})
    cube = read_features(tmp_path, settings=settings)
    assert (on_8_january(cube, "swe"), on_8_january(cube, "density")) == (305, 305)


def test_a_file_without_a_clock_is_cut_on_its_own(tmp_path):
    write(tmp_path, {"a.smet": smet({"SWE": TWO_DAYS}, 48)})
    assert on_8_january(read_features(tmp_path, settings=TOKYO), "swe") == 230


@pytest.mark.parametrize(
    ("tz", "cause"), [(0, "states tz = 0, but the job says utc_offset_hours = 9"), ("JST", "not a number")]
)
def test_a_clock_that_cannot_be_right_is_refused(tz, cause, tmp_path):
    write(tmp_path, {"a.smet": smet({"SWE": 1}, tz=tz)})
    with pytest.raises(InputError, match=rf"a\.smet.*{cause}"):
        read_features(tmp_path, settings=replace(TOKYO, file_utc_offset_h=9))


def test_profiles_keep_the_clock_when_only_they_change(tmp_path):
    write(tmp_path, {"a.smet": smet({"SWE": 1}, 48, tz=0), "a.pro": profiles(TWO_DAYS[:30])})
    before = reading_of(tmp_path)
    daily = reading_of(write(tmp_path, {"a.pro": profiles(TWO_DAYS)}), known=before).daily["a", "profiles"]
    assert daily.values[:, daily.names.index("density")].tolist() == [305]


def test_unchanged_profiles_are_read_again_when_their_clock_changes(tmp_path):
    write(tmp_path, {"a.smet": smet({"SWE": 1}, 48, tz=0), "a.pro": profiles(TWO_DAYS)})
    before = reading_of(tmp_path)
    after = reading_of(write(tmp_path, {"a.smet": smet({"SWE": 1}, 48, tz=9.0)}), known=before)
    daily = after.daily["a", "profiles"]
    assert daily.values[:, daily.names.index("density")].tolist() == [430, 230]


@pytest.mark.parametrize("zone", ["Europe/Zurich", "America/St_Johns", "Asia/Tokyo"])
def test_stamps_follow_summer_time(zone):
    utc = pd.date_range("2024-10-01", "2025-05-01", freq="h", tz="UTC", unit="s")
    expected = utc.tz_convert(zone).tz_localize(None).asi8
    np.testing.assert_array_equal(Clock(1, zone).on_map(utc.asi8 + 3600), expected)


@pytest.mark.parametrize(("tz", "last"), [(9, "2025-01-11T04"), (0, "2025-01-11T13"), (5.5, "2025-01-11T08")])
def test_the_end_hour_is_the_last_whole_rows_on_the_maps_clock(tz, last, tmp_path):
    before = reading_of(write(tmp_path, {"a.smet": smet({"SWE": 1}, 96, tz=tz), "a.pro": profiles([1] * 96)}))
    write(tmp_path, {"a.smet": smet({"SWE": 1}, 101, tz=tz)[:-4], "a.pro": profiles([1] * 100)})
    after = reading_of(tmp_path, known=before)
    assert FROM_THE_START not in after.since_day.values()
    assert [str(np.datetime64(file.end_hour, "h")) for file in after.states["a"].files.values()] == [last] * 2


def test_a_file_without_rows_has_no_end_hour(tmp_path):
    reading = reading_of(write(tmp_path, {"a.smet": smet({"SWE": 1}, 0, tz=0)}))
    assert reading.states["a"].files["series"].end_hour == 0


@pytest.mark.parametrize(("days", "offset_h"), [(1, 0), (3, 0), (10, 6), (3, -5), (10, -11)])
def test_sunlight_at_the_wrong_hour_names_the_likely_offset(days, offset_h, tmp_path):
    write(tmp_path, {"a.smet": sunny(days, 12 - 140.5 / 15 + offset_h)})
    (warning,) = warnings_of(tmp_path)
    assert f"utc_offset_hours = {offset_h} " in warning


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        (sunny(10, 11.6), TOKYO),
        (sunny(10, 9.6), TOKYO),
        (sunny(10, 2.6, tz=0), TOKYO),
        (sunny(10, 2.6), replace(TOKYO, file_utc_offset_h=0)),
        (sunny(10, 2.6, longitude=None), TOKYO),
        (sunny(10, 2.6, slope_angle=38).replace("ISWR_h", "ISWR"), TOKYO),
        (smet({"SWE": 1, "ISWR_h": 100}, 250), TOKYO),
        (smet({"SWE": 1, "ISWR_h": 0}, 250), TOKYO),
        (smet({"SWE": 1, "ISWR_h": [0, 200] * 10}, 240, 12), TOKYO),
    ],
    ids=["right", "2 h", "stated", "set", "no position", "slope", "constant", "polar night", "coarse"],
)
def test_sunlight_that_shows_no_fault_raises_no_alarm(text, settings, tmp_path):
    assert warnings_of(write(tmp_path, {"a.smet": text}), settings) == []


def test_a_resumed_read_has_the_evidence_of_a_whole_one(tmp_path):
    known = None
    for days in (3, 20, 21, 19):
        known = reading_of(write(tmp_path, {"a.smet": sunny(days, 2.6)}), known=known)
        whole = reading_of(tmp_path).states["a"].files["series"]
        assert known.states["a"].files["series"].evidence == whole.evidence
    assert known.since_day["a", "series"] != FROM_THE_START


def test_a_state_with_less_evidence_is_read_from_the_start(tmp_path):
    before = reading_of(write(tmp_path, {"a.smet": sunny(5, 2.6)}))
    files = before.states["a"].files
    files["series"] = replace(files["series"], evidence=(1, 2, 3, 4, 5))
    assert station_warnings("a", before.states["a"], TOKYO) == []
    after = reading_of(write(tmp_path, {"a.smet": sunny(6, 2.6)}), known=before)
    assert after.since_day["a", "series"] == FROM_THE_START


def test_many_stations_on_the_wrong_clock_keep_their_values_and_share_a_line(tmp_path, caplog):
    write(tmp_path, {f"s{number:02}.smet": sunny(2, 2.6) for number in range(30)})
    assert (read_features(tmp_path)["swe"] == 100).all()
    (line,) = caplog.messages
    assert "utc_offset_hours = 0" in line and "and 19 more" in line


def test_real_files_raise_no_alarm_at_home(shared, caplog):
    for path in (shared / "data/snowpack").rglob("*.met.xz"):
        read_features(path)
    assert "sunlight" not in caplog.text


def test_a_real_file_in_utc_is_noticed_on_a_map_of_japan(shared, tmp_path):
    (tmp_path / "a.met").write_bytes(
        lzma.decompress((shared / "data/snowpack/runs/switches/base.met.xz").read_bytes())
    )
    assert "utc_offset_hours = 0 " in warnings_of(tmp_path)[0]


def test_warnings_and_slopes_need_no_numba():
    code = (
        "import sys, geohaz.snowpack.run_warnings, geohaz.snowpack.slopes; sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
