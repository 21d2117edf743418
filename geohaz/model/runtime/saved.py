"""A model folder: `card.json` and plain arrays. Nothing in it is code, so loading runs none."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from geohaz.errors import InputError
from geohaz.files import read_bytes, replacing
from geohaz.model.runtime.card import FORMAT_VERSION, Card, Cards, LayerName
from geohaz.model.runtime.changes import names_with_changes
from geohaz.model.runtime.ensemble import Ensemble, Scaling
from geohaz.model.runtime.trees import FlatTrees

CARD_FILE = "card.json"
PRIVATE_FOLDER = "private"
OUTCOMES_FILE = "accident-outcomes.csv"


class MissingDaysError(InputError):
    """A model folder came without its private files."""


@dataclass(frozen=True)
class LayerModel:
    card: Card
    ensemble: Ensemble

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.card.inputs)


def pack_folder(
    models: Mapping[LayerName, LayerModel], days: Mapping[LayerName, bytes]
) -> tuple[Cards, dict[str, bytes]]:
    """A folder's cards, and its other files by name."""
    files = {f"{layer}.npz": _packed(model.ensemble) for layer, model in models.items()}
    files |= {f"{PRIVATE_FOLDER}/{_days_file(layer)}": data for layer, data in days.items()}
    cards = Cards(
        format_version=FORMAT_VERSION,
        models={layer: model.card for layer, model in models.items()},
        sha256={name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
    )
    return cards, files


def check_model_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the model.")


def save_folder(cards: Cards, files: Mapping[str, bytes], folder: Path) -> None:
    """The card goes last, so a save that is cut short leaves a folder that refuses to load."""
    check_model_folder(folder)
    for name, data in files.items():
        _write(folder / name, data)
    for name in _replaced_files() - files.keys():
        (folder / name).unlink(missing_ok=True)
    _write(folder / CARD_FILE, cards.model_dump_json(indent=1).encode())


def read_cards(folder: Path) -> Cards:
    path = folder / CARD_FILE
    if not path.is_file():
        raise InputError(f"{folder} has no {CARD_FILE}. Name a folder that `geohaz train --out` wrote.")
    try:
        content = json.loads(read_bytes(path))
        if isinstance(content, dict) and content.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {content['format_version']}, and this geohaz reads "
                f"version {FORMAT_VERSION}. Train the model again, or use the geohaz that wrote it."
            )
        return Cards.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise _damaged(path, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except (ValueError, RecursionError) as error:
        raise _damaged(path, error) from error


def read_days(folder: Path, layer: LayerName, cards: Cards) -> bytes:
    """A model's training days. Older folders have them at the top, unless their owner has moved them."""
    names = _private_places(_days_file(layer))
    path = next((folder / name for name in names if (folder / name).is_file()), None)
    if path is None:
        raise MissingDaysError(
            f"{folder / names[0]} is missing. This needs the model's training days, which are private and "
            f"are left out when a model is passed on. Copy the subfolder {PRIVATE_FOLDER}/ from where the "
            "model was trained, or run the command there. Scoring and maps work without it."
        )
    return _read_verified(path, cards.sha256.get(names[0]) or cards.sha256.get(names[1]))


def read_model(folder: Path, layer: LayerName, cards: Cards) -> LayerModel:
    card, name = cards.models[layer], f"{layer}.npz"
    inputs = tuple(column.name for column in card.inputs)
    expected = names_with_changes(inputs) if card.history_days else inputs
    if card.features != expected or len(card.importance) != len(expected):
        raise _damaged(folder / CARD_FILE, "its features do not follow from its inputs")
    try:
        packed = _read_verified(folder / name, cards.sha256.get(name))
        with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
            return LayerModel(card, _unpacked(arrays, len(card.learners), len(expected)))
    except (ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise _damaged(folder / name, error) from error


def _days_file(layer: LayerName) -> str:
    return f"{layer}-days.parquet"


def _private_places(name: str) -> tuple[str, str]:
    return f"{PRIVATE_FOLDER}/{name}", name


def _replaced_files() -> set[str]:
    """Whatever an earlier model may have left in the folder, and would be passed on with this one."""
    layers = get_args(LayerName)
    private = {place for name in (OUTCOMES_FILE, *map(_days_file, layers)) for place in _private_places(name)}
    return private | {f"{layer}.npz" for layer in layers}


def _write(path: Path, data: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def _read_verified(path: Path, sha256: str | None) -> bytes:
    data = read_bytes(path)
    if hashlib.sha256(data).hexdigest() != sha256:
        raise _damaged(path, f"its checksum is not the one in {CARD_FILE}")
    return data


def _damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path} is damaged ({cause}). Copy the whole model folder again, or train anew.")


def _packed(ensemble: Ensemble) -> bytes:
    arrays: dict[str, Any] = vars(ensemble.scaling) | {
        "check_rows": ensemble.check_rows,
        "check_scores": ensemble.check_scores,
    }
    for number, member in enumerate(ensemble.members):
        arrays |= {f"nodes_{number}": member.nodes, f"roots_{number}": member.roots}
        if member.base_log_odds is not None:
            arrays[f"base_log_odds_{number}"] = member.base_log_odds
    stream = io.BytesIO()
    np.savez_compressed(stream, allow_pickle=False, **arrays)
    return stream.getvalue()


def _unpacked(arrays: Mapping[str, NDArray[Any]], member_count: int, feature_count: int) -> Ensemble:
    def numbers(name: str) -> NDArray[np.float64]:
        return arrays[name].astype("float64", casting="equiv")

    members = tuple(
        FlatTrees(
            arrays[f"nodes_{number}"],
            arrays[f"roots_{number}"],
            feature_count,
            numbers(base).item() if (base := f"base_log_odds_{number}") in arrays else None,
        )
        for number in range(member_count)
    )
    scaling = Scaling(numbers("fill"), numbers("mean"), numbers("scale"))
    return Ensemble(scaling, members, numbers("check_rows"), numbers("check_scores"))
