"""A forecaster's folder: forecaster.json, and forecaster.npz with plain arrays. Nothing in it is pickled."""

import hashlib
import io
import json
import zipfile
from dataclasses import asdict
from pathlib import Path

import numpy as np

from geohaz.errors import InputError
from geohaz.files import read_bytes, replacing
from geohaz.forecast.blend import Blend
from geohaz.forecast.forecaster import Forecaster
from geohaz.forecast.members import member_class
from geohaz.forecast.members.base import Arrays
from geohaz.forecast.norms import Norms

FORMAT, VERSION = "geohaz-forecaster", 1
MANIFEST, ARRAYS = "forecaster.json", "forecaster.npz"


def save_forecaster(forecaster: Forecaster, folder: Path | str) -> None:
    folder = Path(folder)
    groups = {name: member.arrays for name, member in forecaster.members.items()} | {
        "norms": forecaster.norms.arrays
    }
    arrays = {f"{group}.{key}": values for group, found in groups.items() for key, values in found.items()}
    packed = io.BytesIO()
    np.savez_compressed(packed, allow_pickle=False, **arrays)
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "made_up": forecaster.made_up,
        "last_year": forecaster.last_year,
        "members": list(forecaster.members),
        "blends": [asdict(blend) for blend in forecaster.blends],
    }
    manifest["sha256"] = _checksum(manifest, packed.getvalue())
    with replacing(folder / MANIFEST) as manifest_path, replacing(folder / ARRAYS) as arrays_path:
        arrays_path.write_bytes(packed.getvalue())
        manifest_path.write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def load_forecaster(folder: Path | str) -> Forecaster:
    folder = Path(folder)
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} has no {MANIFEST}. Give a folder that geohaz forecast train wrote.")
    try:
        manifest = json.loads(read_bytes(folder / MANIFEST))
        if (manifest.get("format"), manifest.get("version")) != (FORMAT, VERSION):
            raise InputError(
                f"{folder} is not a forecast model of format {VERSION}. Run geohaz forecast train."
            )
        packed, checksum = read_bytes(folder / ARRAYS), manifest.pop("sha256")
        # Checked first, because LightGBM's parser can crash on damaged text.
        if checksum != _checksum(manifest, packed):
            raise ValueError("its files do not match their checksum")
        with np.load(io.BytesIO(packed), allow_pickle=False) as archive:
            arrays = dict(archive)
        return Forecaster(
            tuple(Blend(**blend) for blend in manifest["blends"]),
            {name: member_class(name)(_group(arrays, name)) for name in manifest["members"]},
            Norms(**_group(arrays, "norms")),
            manifest["last_year"],
            manifest["made_up"],
            checksum,
        )
    except (ValueError, KeyError, TypeError, AttributeError, zipfile.BadZipFile) as error:
        raise InputError(
            f"The model in {folder} is damaged ({error}). Restore it or train it again."
        ) from error


def _checksum(manifest: dict[str, object], packed: bytes) -> str:
    return hashlib.sha256(json.dumps(manifest).encode() + packed).hexdigest()


def _group(arrays: Arrays, group: str) -> Arrays:
    return {key.partition(".")[2]: values for key, values in arrays.items() if key.partition(".")[0] == group}
