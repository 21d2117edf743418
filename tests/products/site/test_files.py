import json
import pickle
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import geopandas as gpd
import numpy as np
import pytest
import shapely

from geohaz.layers.registry import BUILT_IN
from geohaz.products.content import Presentation
from geohaz.products.site import outlines, packing
from geohaz.products.site.catalogue import area_blanks
from geohaz.products.site.pages import Site
from geohaz.products.site.readings import shown_decimals
from geohaz.products.site.shell import HERE
from geohaz.scheme import FIVE_COLOURS, LOAD_COLOURS, Scheme
from tests.products.site.scenery import days_of, toy

EN, JA = (json.loads((HERE / f"messages/{name}.json").read_text("utf-8")) for name in ("en", "ja"))
SCRIPTS = "".join(path.read_text("utf-8") for path in (HERE / "scripts").glob("*.js"))


def test_packed_numbers_have_known_digits():
    assert packing.naturals([0, 31, 32, 1024]) == "0VW1WW1"
    assert packing.integers([0, -1, 1, -2]) == "0123"
    assert packing.runs(np.uint8([5, 5, 1])) == "L1"
    assert packing.column([-0.1, np.nan, 6.3], 1) == {
        "width": 2,
        "lowest": -1,
        "decimals": 1,
        "digits": "010011",
    }


def test_values_are_shown_finely_enough_to_write_every_edge():
    schemes = [FIVE_COLOURS, LOAD_COLOURS, Scheme((0.25, 500), (), ()), Scheme((0,), (), ())]
    assert [shown_decimals(scheme) for scheme in schemes] == [3, 0, 2, 3]


def test_a_pickled_site_shared_by_threads_writes_the_same_files():
    site, days = Site(toy()), days_of(toy())
    with ThreadPoolExecutor(3) as threads:
        copies = list(threads.map(pickle.loads(pickle.dumps(site)).day_files, days))
    assert copies == [site.day_files(day) for day in days]


def test_another_process_writes_the_same_bytes():
    program = (
        "import sys; from tests.products.site.scenery import *;"
        "sys.stdout.buffer.write(Site(toy()).day_files(days_of(toy())[4])['map.html'])"
    )
    rerun = subprocess.run(
        [sys.executable, "-c", program], cwd=Path(__file__).parents[3], capture_output=True
    )
    assert rerun.stdout == Site(toy()).day_files(days_of(toy())[4])["map.html"]


def test_dense_boundaries_are_simplified_alike_on_both_sides(monkeypatch):
    monkeypatch.setattr(outlines, "MAX_VERTICES", 500)
    lat = np.linspace(40, 41, 20_000)
    border = np.column_stack([140.5 + 0.05 * np.sin(40 * lat), lat]).tolist()
    shapes = [shapely.Polygon([(lon, 41), (lon, 40), *border]) for lon in (140, 141)]
    packed = outlines.outlines(gpd.GeoDataFrame({"prefecture": ["A", "A"]}, geometry=shapes))
    edges = Counter()
    for run in unpacked(packed["edges"]):
        edges[run % packing.RUN_VALUES] += run // packing.RUN_VALUES + 1
    assert 100 < edges[outlines.INNER_EDGE] < 250
    assert edges[outlines.OUTER_EDGE] == 6  # no piece of the border belongs to one side only


def unpacked(text):
    value_of = packing.DIGITS.tobytes().decode().index
    numbers = re.findall("[W-Za-z_-]*[0-9A-V]", text)
    return [sum(value_of(digit) % 32 << 5 * at for at, digit in enumerate(number)) for number in numbers]


def test_both_catalogues_have_the_same_messages_with_the_same_blanks():
    def blanks(catalogue, language):
        shared = (key for key in catalogue if not key.endswith(".one"))
        everywhere = set(area_blanks(Presentation(), language))
        return {key: set(re.findall(r"\{(\w+)\}", catalogue[key])) - everywhere for key in shared}

    assert blanks(EN, "en") == blanks(JA, "ja")


def test_every_message_that_a_script_names_exists():
    assert set(re.findall(r'say\(\s*"([\w.]+)"', SCRIPTS)) - set(EN) == set()


@pytest.mark.parametrize("reserved", ["警報", "注意報", "警戒レベル", "予報"])
def test_pages_avoid_the_words_of_official_warnings(index, reserved):
    assert reserved not in index.read_text("utf-8")


def test_no_script_names_a_layer():
    assert re.findall("|".join(BUILT_IN), SCRIPTS) == []
