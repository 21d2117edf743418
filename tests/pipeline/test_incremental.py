import os
import random
import re
import shutil

import pytest

from geohaz.pipeline.store.folder import Store
from tests.island import DATA_FILES, DAYS, STATIONS, Island, contents, day, offset_of


def append(island, draw):
    island.grow(draw.choice([1, 1, 3]))


def append_hours(island, draw):
    for station, hour in island.hours.items():
        island.write(station, hour, hour + draw.randrange(1, 30))


def restart(days):
    def rewrite(island, draw):
        station = draw.choice(island.ids)
        hour = island.hours[station]
        island.write(
            station, hour - 24 * days + draw.randrange(12), hour + draw.choice([0, 24]), draw.randrange(1, 4)
        )

    return rewrite


def shorten_then_regrow(island, draw):
    station = draw.choice(island.ids)
    hour = island.hours[station]
    island.write(station, hour - 100, hour - draw.randrange(1, 100))
    island.run()
    island.write(station, island.hours[station], hour, seed=draw.randrange(1, 4))


def replace_file(island, draw):
    station = draw.choice(island.ids)
    for suffix in (".met", ".pro"):
        island.path(station, suffix).unlink()
    island.write(station, 0, island.hours[station], seed=draw.randrange(1, 4))


def correct_old_value(island, draw):
    path = island.path(draw.choice(island.ids), ".met")
    before, text = path.stat(), path.read_bytes().decode()
    start = offset_of(text, draw.randrange(24, 24 * 50)) + 1
    fields = text[start : text.index("\n", start)].split(",")
    fields[35] = re.sub(r"^\d", lambda digit: str(int(digit[0]) % 9 + 1), fields[35])  # SWE
    row = ",".join(fields)
    path.write_bytes((text[:start] + row + text[start + len(row) :]).encode())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def half_write_then_finish(island, draw):
    island.grow()
    path = island.path(draw.choice(island.ids), draw.choice([".met", ".pro"]))
    whole = path.read_bytes()
    path.write_bytes(whole[: -draw.randrange(1, 120)])
    assert_equals_scratch(island)
    path.write_bytes(whole)


def add_station(island, draw):
    station = STATIONS.index[-1]
    island.write(station, 0, max(island.hours.values()), seed=draw.randrange(4))


CHANGES = [
    append,
    append_hours,
    restart(1),
    restart(60),
    shorten_then_regrow,
    replace_file,
    correct_old_value,
    half_write_then_finish,
    add_station,
]


def stored(out):
    store = Store(out / ".geohaz", writable=False)
    store.adopt(store.read_manifest()[1])
    ledgers = [store.load(2024, source) for source in store.summaries[2024]]
    return [(ledger.names, ledger.stations, ledger.values.tobytes()) for ledger in ledgers]


def assert_equals_scratch(island):
    scratch = island.folder / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    island.run(), island.run(out=scratch)
    assert stored(island.out) == stored(scratch)
    assert contents(island.out / "days") == contents(scratch / "days")


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_changes_gives_the_bytes_of_a_run_from_scratch(seed, tmp_path):
    draw, island = random.Random(seed), Island(tmp_path, days=62, stations=3)
    island.run()
    for step, change in enumerate(draw.sample(CHANGES, len(CHANGES))):
        change(island, draw)
        if step % 3 == 2:
            assert_equals_scratch(island)
        elif draw.random() < 0.8:  # otherwise a missed night
            island.run()
    assert max(island.hours.values()) < 24 * DAYS


def test_a_night_reads_and_writes_only_what_is_new(tmp_path):
    island = Island(tmp_path, days=60, stations=2)
    island.run()
    island.grow()
    report = island.run()
    assert report.written == [day(60)]
    assert report.bytes_read["profiles"] < 0.05 * sum(
        path.stat().st_size for path in island.snowpack.glob("*.pro")
    )


def test_a_run_with_nothing_new_touches_only_the_status(tmp_path):
    island = Island(tmp_path)
    island.run()

    def times():
        files = (path for path in island.out.rglob("*") if path.is_file() and path.name != "lock")
        return {path.name if path.parent == island.out else path: path.stat().st_mtime_ns for path in files}

    before, report = times(), island.run()
    assert (report.written, report.bytes_read) == ([], {})
    assert [name for name, time in times().items() if before[name] != time] == ["status.json"]


def test_a_correction_rewrites_only_its_day(tmp_path):
    island = Island(tmp_path, days=52, stations=2)
    island.run()
    correct_old_value(island, random.Random(1))
    assert len(island.run().written) == 1


def test_a_days_files_depend_on_no_later_day(tmp_path):
    island = Island(tmp_path, days=4)
    island.run()
    island.grow(3)
    island.run(out=tmp_path / "later")
    assert contents(island.out / "days").items() < contents(tmp_path / "later/days").items()


def test_rescan_finds_an_edit_that_only_the_profiles_show(tmp_path):
    island = Island(tmp_path, days=20, stations=1)
    island.run()
    island.grow()
    path = island.path("M001", ".pro")
    text = path.read_bytes().decode()
    start = text.index("0506,5,0.0,0.0,0.0,0.0,0.0", offset_of(text, 24 * 8 + 1))
    path.write_bytes((text[:start] + text[start:].replace("0.0\n", "9.0\n", 1)).encode())
    island.run(rescan=True)
    island.run(out=tmp_path / "scratch")
    assert stored(island.out) == stored(tmp_path / "scratch")


def test_new_settings_or_boundaries_rewrite_every_day(tmp_path):
    island = Island(tmp_path, days=3)
    island.run()
    assert len(island.run(grid={"cell_m": 4000, "method": "nearest"}).written) == 3
    areas = tmp_path / "areas.geojson"
    areas.write_text(areas.read_text("utf-8").replace("Yukimi", "Renamed"), "utf-8")
    assert len(island.run(grid={"cell_m": 4000, "method": "nearest"}).written) == 3
    assert b"Renamed" in contents(island.out / "latest", DATA_FILES)["municipalities.csv"]


def test_a_dry_run_says_what_would_change_and_changes_nothing(tmp_path):
    island = Island(tmp_path, days=3)
    assert len(island.run(dry_run=True).written) == 3
    assert not island.out.exists()
    island.run()
    island.grow()
    before = contents(island.out)
    assert island.run(dry_run=True).written == [day(3)]
    assert contents(island.out) == before
