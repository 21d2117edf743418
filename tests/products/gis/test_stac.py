import hashlib
import json
import shutil
import socket

import pystac
import pytest


@pytest.fixture
def offline(monkeypatch):
    def refuse(*arguments, **options):
        raise AssertionError("the network was used")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)


def test_a_moved_tree_validates_offline_and_its_checksums_hold(edge_output, tmp_path, offline):
    moved = shutil.copytree(edge_output, tmp_path / "moved")
    catalog = pystac.Catalog.from_file(moved / "catalog.json")
    assert catalog.validate_all() == 3
    assert [winter.id for winter in catalog.get_children()] == ["2023-24", "2024-25"]
    for winter in catalog.get_children():
        assert (moved / "winters" / winter.id / winter.assets["stations.nc"].href).exists()
    for item in [*catalog.get_items(recursive=True), pystac.Item.from_file(moved / "latest/item.json")]:
        assert {"danger.tif", "stations.geojson"} <= set(item.assets)
        for asset in item.assets.values():
            content = (moved / asset.get_absolute_href()).read_bytes()
            assert asset.extra_fields["file:size"] == len(content)
            assert asset.extra_fields["file:checksum"] == "1220" + hashlib.sha256(content).hexdigest()


def test_an_item_spans_the_day_in_japan_and_says_that_it_is_made_up(edge_output):
    properties = json.loads((edge_output / "days/2025-01-07/item.json").read_bytes())["properties"]
    assert properties["start_datetime"] == "2025-01-06T15:00:00Z"
    assert properties["end_datetime"] == "2025-01-07T15:00:00Z"
    assert properties["description"].startswith("Made-up data")
