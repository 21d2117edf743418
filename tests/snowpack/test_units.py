"""Values end in the catalogue's units, whatever the header's scaling and SNOWPACK's switches."""

import lzma

import numpy as np
import pytest

from geohaz.errors import InputError
from geohaz.snowpack.catalogue import MODEL_FEATURES
from geohaz.snowpack.features import read_features
from geohaz.snowpack.settings import ReadSettings
from tests.snowpack.texts import smet, write

FIELDS = ("TA", "RH", "HS_mod", "SWE", "zSd")
EXPECTED = {"air_temp": -3, "relative_humidity": 80, "snow_depth": 120, "swe": 350, "sdef_height": 40}
OWN_MULTIPLIERS, OWN_OFFSETS = "1 1 0.01 0.01 1 1", "0 273.15 0 0 0 0"
OWN, SI = (-3, 80, 120, 350, 40), (270.15, 0.8, 1.2, 350, 40)


@pytest.fixture
def read(tmp_path):
    def read(values, multipliers, offsets):
        columns = dict(zip(FIELDS, values, strict=True))
        text = smet(columns, units_multiplier=multipliers, units_offset=offsets)
        return read_features(write(tmp_path, {"a.smet": text}))

    return read


@pytest.mark.parametrize(
    ("values", "multipliers", "offsets"),
    [
        (OWN, OWN_MULTIPLIERS, OWN_OFFSETS),
        (OWN, "1 1 0.01 0.01 1 0.01", OWN_OFFSETS),
        (OWN, None, None),
        (OWN, OWN_MULTIPLIERS, None),
        (OWN, OWN_MULTIPLIERS + " 1", OWN_OFFSETS + " 0"),
        (SI, "1 1 1 1 1 1", "0 0 0 0 0 0"),
        (SI, None, None),
        ((-30, 80, 1200, 0.35, 400), "1 0.1 0.01 0.001 1000 0.001", OWN_OFFSETS),
    ],
)
def test_every_scaling_gives_the_catalogues_units(values, multipliers, offsets, read):
    cube = read(values, multipliers, offsets)
    assert {name: cube[name].item() for name in EXPECTED} == pytest.approx(EXPECTED)


def test_nodata_is_not_scaled(read):
    assert read((-999, *SI[1:]), None, None)["air_temp"].isnull().item()


@pytest.mark.parametrize(
    ("values", "multipliers", "offsets", "cause"),
    [
        (OWN, OWN_MULTIPLIERS, "0 0 0 0 0 0", r"line 11: .* air_temp is -276.15 degC.* probably in degC"),
        (OWN, "1 1 0.01 1 1 1", OWN_OFFSETS, "snow_depth is 12000 cm"),
        (OWN, "1 1 0.01 0.01 0.001 1", OWN_OFFSETS, "swe is 0.35 kg m-2"),
        (OWN, "1 0.01 0.01 1000 1", OWN_OFFSETS, "one number for each of the 6 fields"),
        (OWN, "1 1 0.01 0.01 0 1", OWN_OFFSETS, "no multiplier may be 0"),
        (OWN, "1 1 0.01 0.01 x 1", OWN_OFFSETS, "one number for each"),
    ],
)
def test_a_header_that_is_wrong_about_its_values_is_refused(values, multipliers, offsets, cause, read):
    with pytest.raises(InputError, match=rf"a\.smet.*{cause}"):
        read(values, multipliers, offsets)


def melting(runoff, step_h=1, **others):
    """Two days in which the snow loses 2 kg/m² an hour."""
    swe = 500 - 2 * np.arange(step_h, 49, step_h)
    still = dict.fromkeys(("MS_Snow", "MS_Rain", "MS_Sublimation", "MS_Evap"), 0)
    return smet({"SWE": swe, "MS_SN_Runoff": runoff} | still | others, 48, step_h)


def test_melt_and_refreezing_are_no_running_totals_under_cumsum_mass(tmp_path):
    text = melting(2 * np.arange(3, 49, 3), 3, MS_melt=9, MS_freeze=3)
    day = read_features(write(tmp_path, {"a.smet": text})).isel(date=-1)
    assert [day[name].item() for name in ("runoff", "melted_mass", "refrozen_mass")] == [2, 3, 1]


def test_models_are_not_given_what_only_new_versions_write():
    assert {"melted_mass", "refrozen_mass"}.isdisjoint(MODEL_FEATURES)


@pytest.mark.parametrize("step_h", [1, 3])
@pytest.mark.parametrize("runoff", [2, 0.5], ids=["PRECIP_RATES on", "PRECIP_RATES off"])
def test_operational_runoff_is_per_hour_under_either_switch(runoff, step_h, tmp_path):
    text = melting(runoff, step_h, MS_Surface_Mass_Flux=0.5)
    day = read_features(write(tmp_path, {"a.smet": text})).isel(date=-1)
    assert (day["runoff"].item(), day["surface_mass_flux"].item()) == (2, 2)


@pytest.mark.parametrize("precip_rates", [None, False])
def test_an_operational_met_without_rates_gives_the_same_runoff(precip_rates, shared, tmp_path):
    real = shared / "data/snowpack/runs/dav2_2008_japan_hs_oper_restart.met.xz"
    rows = [line.split(",") for line in lzma.decompress(real.read_bytes()).decode("latin-1").split("\n")]
    for row in (row for row in rows if row[0] == "0203"):
        row[38] = row[39]  # runoff holds one step, like the surface mass flux
    write(tmp_path, {"a.met": "\n".join(map(",".join, rows))})
    cubes = read_features(real), read_features(tmp_path, settings=ReadSettings(precip_rates=precip_rates))
    with_rates, without = (cube["runoff"].sum().item() for cube in cubes)
    assert without == pytest.approx(with_rates, rel=0.05)


def test_a_real_virtual_slopes_runoff_matches_the_snow_that_it_loses(shared):
    cube = read_features(shared / "data/snowpack/public/slf_mst963_slope_v341.met.xz").squeeze("station")
    melt = cube.isel(date=slice(int(cube["swe"].argmax("date")), None))
    lost = melt["swe"][0] - melt["swe"][-1] + 24 * (melt["snowfall"] + melt["rain"]).sum()
    assert 24 * melt["runoff"].sum().item() == pytest.approx(lost.item(), rel=0.2)
