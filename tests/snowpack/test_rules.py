"""Tiny files whose answers can be checked by eye."""

import threading

import numpy as np
import pandas as pd
import pytest

from geohaz.cube import DRY, WET, is_snow_free, snow_state
from geohaz.errors import InputError
from geohaz.snowpack.features import read_features, read_headers
from geohaz.snowpack.folder import find_runs
from geohaz.snowpack.settings import ReadSettings

PLACE = (
    "[STATION_PARAMETERS]\nStationName= 弘前\nLatitude= 40.6\nLongitude= 140.4\nAltitude= 30\n\n[HEADER]\n"
)
MET_NAMES = "ID,Date,Air temperature,Wind direction at snow station,SWE (of snowpack)"
# 10 cm wet at the base, 20 cm dry, 10 cm wet on top.
PROFILE = "0501,3,10.00,30.00,40.00\n0502,3,400.0,300.0,100.0\n0503,3,0.00,-2.00,0.00\n0506,3,1.0,0.0,3.0\n0508,3,0.00,0.00,0.50"  # noqa: E501


def stamps(count, step="h"):
    return pd.date_range("2025-01-07", periods=count + 1, freq=step)[1:].strftime("%d.%m.%Y %H:%M:%S")


def met(rows, times=None):
    times = stamps(len(rows)) if times is None else times
    return f"{PLACE}{MET_NAMES}\n\n[DATA]" + "".join(
        f"\n0203,{t},{row}" for t, row in zip(times, rows, strict=True)
    )


def pro(profiles):
    body = "".join(f"\n0500,{t}\n{text}" for t, text in zip(stamps(len(profiles)), profiles, strict=True))
    return f"{PLACE}0500,Date\n0501,nElems,height\n\n[DATA]{body}"


@pytest.fixture
def read(tmp_path):
    def read(text, suffix, encoding="utf-8", **settings):
        (tmp_path / f"a{suffix}").write_bytes(text.encode(encoding))
        return read_features(tmp_path / f"a{suffix}", settings=ReadSettings(**settings))

    return read


def test_profile_features_are_weighted_by_thickness_and_cut_exactly(read):
    cube = read(pro([PROFILE] * 24), ".pro")
    expected = {
        "density": 275, "snow_temp": -1, "lwc_mean": 1, "lwc_max": 3, "wet_depth": 20, "wet_fraction": 0.5,
        "top15_lwc": 2, "top15_wet_fraction": 2 / 3, "bottom30_lwc": 1 / 3, "bottom30_wet_fraction": 1 / 3,
        "top15_lwc_peak": 3,
    }  # fmt: skip
    assert {name: cube[name].item() for name in expected} == pytest.approx(expected)
    assert snow_state(cube).item() == WET


def test_wet_soil_is_not_wet_snow(read):
    profile = "0501,3,-20.00,0.00,10.00\n0502,2,1800.0,200.0\n0503,2,1.00,-3.00\n0506,2,15.0,0.0"
    cube = read(pro([profile] * 24), ".pro")
    assert (cube["lwc_max"].item(), cube["density"].item(), snow_state(cube).item()) == (0, 200, DRY)


def test_exactly_two_percent_is_dry(read):
    assert snow_state(read(pro([PROFILE.replace("0.0,3.0", "0.0,2.0")] * 24), ".pro")).item() == DRY


def test_bare_ground_is_no_snow_and_not_dry_snow(read):
    cube = read(pro(["0501,1,0"] * 24), ".pro")
    assert is_snow_free(cube).item()
    assert cube["wet_fraction"].isnull().item()
    assert snow_state(cube).item() != DRY


def test_profiles_with_unknown_water_do_not_count_as_dry(read):
    cube = read(pro([PROFILE] * 24 + [PROFILE.replace("0.0,3.0", "0.0,-nan")] * 24), ".pro")
    assert cube.sizes["date"] == 1


def test_midnight_closes_the_day_before(read):
    cube = read(met(["0.0,0,1.0"] * 23 + ["24.0,0,1.0"] + ["5.0,0,1.0"] * 24), ".met")
    assert cube["air_temp"].to_series().droplevel(0).rename(str).to_dict() == {
        "2025-01-07 00:00:00": 1,
        "2025-01-08 00:00:00": 5,
    }


@pytest.mark.parametrize(("dropped", "days"), [([1, 3, 5, 7], 1), ([1, 3, 5, 7, 9], 0), (range(19, 24), 0)])
def test_a_day_needs_80_percent_of_its_steps(dropped, days, read):
    times = stamps(48).delete([24 + hour for hour in dropped])
    assert read(met(["1.0,0,1.0"] * len(times), times), ".met").sizes["date"] == 1 + days


def test_one_row_after_a_gap_is_not_a_daily_file(read):
    times = stamps(48).delete(range(24, 47))
    assert read(met(["1.0,0,1.0"] * 25, times), ".met").sizes["date"] == 1


def test_wind_direction_is_averaged_as_a_vector(read):
    assert read(met(["0.0,350,1.0", "0.0,30,1.0"] * 12), ".met")["wind_direction"].item() == pytest.approx(10)


def test_every_spelling_of_a_number_is_read(read):
    rows = ["12", "0.", "-0.0", "-2.556e-01", "+1E1", ".5"] + [
        "-999",
        "-999.000000",
        "nan",
        "-nan(ind)",
        "inf",
        "",
    ] * 3
    cube = read(met([f"{value},0,1.0" for value in rows]), ".met")
    assert cube["air_temp"].item() == pytest.approx((12 - 0.2556 + 10 + 0.5) / 6)


def test_stamps_move_to_the_maps_clock_when_the_job_states_both(read):
    rows = ["0.0,0,1.0"] * 15 + ["9.0,0,1.0"] * 24
    cube = read(met(rows), ".met", file_utc_offset_h=0, time_zone="Asia/Tokyo")
    assert (str(cube.indexes["date"][0].date()), cube["air_temp"].item()) == ("2025-01-08", 9)


@pytest.mark.parametrize("cut", range(1, 38))
def test_a_half_written_last_row_is_left_out(cut, read):
    text = met(["1.0,0,100.000"] * 23 + ["25.0,0,124.000"])
    cube = read(text[:-cut], ".met")
    assert (cube["air_temp"].item(), cube["swe"].item()) == (1, 100)


def test_a_half_written_last_profile_is_left_out(read):
    text = pro([PROFILE] * 23 + [PROFILE.replace("0.0,3.0", "0.0,9.5")])
    assert read(text, ".pro")["top15_lwc_peak"].item() == 9.5
    # Only the last number of a record that is not used can be cut without a trace.
    for cut in range(len("0.50"), len(PROFILE) + 26):
        assert read(text[:-cut], ".pro")["top15_lwc_peak"].item() == 3, cut


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932"])
def test_windows_files_read_alike(encoding, read):
    for text, suffix in ((pro([PROFILE] * 24), ".pro"), (met(["1.0,0,1.0"] * 24), ".met")):
        windows = read(text.replace("\n", "\r\n") + "\r\n", suffix, encoding)
        assert windows.identical(read(text, suffix))
        assert windows["name"].item() == "弘前"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0502,3,400.0,", "0502,3,", "line 14: the record does not hold as many"),
        ("0502,3,400.0,", "0502,2,", "line 14: .* does not fit the heights"),
        ("300.0", "3OO.0", "line 14: the record does not hold"),
        ("10.00,30.00", "35.00,30.00", "line 13: the heights do not rise"),
        ("0506,3,1.0,0.0,3.0\n", "", "line 17: the profile before this one lacks"),
        ("07.01.2025 02", "07.01.2025 01", "line 18: the time stamp is not later"),
        ("07.01.2025 01", "32.01.2025 01", "line 12: the time stamp is not a date"),
        ("0503,", "\0\0\0\0\0", "line 15: this is not a line"),
        ("0508,", "0508," + "9" * 900_000, "line 17: the line is over"),
    ],
    ids=range(9),
)
def test_a_damaged_profile_names_file_line_and_cause(old, new, cause, read):
    with pytest.raises(InputError, match=rf"a\.pro, {cause}"):
        read(pro([PROFILE] * 24).replace(old, new, 1), ".pro")


@pytest.mark.parametrize(
    ("row", "cause"), [("1.0,0", "more or fewer"), ("1,0,1,1", "more or fewer"), ("x,0,1", "not a number")]
)
def test_a_damaged_row_names_file_line_and_cause(row, cause, read):
    with pytest.raises(InputError, match=rf"a\.met, line 12: .*{cause}"):
        read(met(["1.0,0,1.0", row, "1.0,0,1.0"]), ".met")


def test_one_unreadable_station_does_not_stop_the_others(tmp_path, caplog):
    (tmp_path / "good.met").write_text(met(["1.0,0,1.0"] * 24), "utf-8")
    (tmp_path / "bad.met").write_text("")
    cube = read_features(tmp_path)
    assert cube["swe"].to_series().droplevel(1).dropna().to_dict() == {"good": 1}
    assert "bad.met, line 1" in caplog.text
    assert read_headers(tmp_path).loc["good", ["name", "step_h"]].tolist() == ["弘前", 1]


def test_two_runs_of_one_station_on_the_same_day_are_not_chosen_between(tmp_path):
    for name in ("7_warm.met", "7_cold.met"):
        (tmp_path / name).write_text(met(["1.0,0,1.0"] * 24), "utf-8")
    with pytest.raises(InputError, match="7_cold and 7_warm both hold station '7' on 2025-01-07"):
        read_features(tmp_path, known_ids=["7"])


def test_ids_come_from_stems_in_every_subfolder(tmp_path):
    names = [
        "2023/007_res.pro.xz",
        "2024/007_res.PRO",
        "a_b.met",
        "a_b.smet",
        "NA.smet",
        "x.pro.tmp",
        "._7.pro",
    ]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    runs = find_runs(tmp_path, known_ids=["7", "a_b", "a"])
    assert {station: len(found) for station, found in runs.items()} == {"7": 2, "NA": 1, "a_b": 1}
    assert runs["a_b"][0].series.suffix == ".met"


def test_a_file_that_shrinks_while_it_is_read_crashes_nothing(tmp_path):
    path, text, stop = tmp_path / "a.pro", pro([PROFILE] * 24 * 700).encode(), threading.Event()

    def restart_again_and_again():
        while not stop.is_set():
            path.write_bytes(text)

    path.write_bytes(text)
    writer = threading.Thread(target=restart_again_and_again)
    writer.start()
    try:
        for _ in range(40):
            try:
                np.testing.assert_allclose(read_features(path)["density"], 275)
            except InputError as error:
                assert "a.pro" in str(error)
    finally:
        stop.set()
        writer.join()


def test_a_stray_value_among_unknowns_is_no_snow_load(read):
    cube = read(met(["1.0,0,-999"] * 23 + ["1.0,0,5.0"]), ".met")
    assert (cube["air_temp"].item(), cube["swe"].isnull().item()) == (1, True)
