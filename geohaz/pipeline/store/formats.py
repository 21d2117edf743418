"""What every reader of a stored file needs: its format, and the ways in which it can be damaged."""

from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile

from geohaz.errors import InputError

# What NumPy, zipfile, netCDF and the JSON's unpacking raise on damaged bytes.
UNREADABLE = (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, RuntimeError, BadZipFile)
UNREADABLE_ARRAYS = (*UNREADABLE, SyntaxError, TokenError, MemoryError)  # a .npy header can say anything


class DamagedStoreError(Exception):
    pass


def check_format(found: int, known: int, path: Path) -> None:
    if found > known:
        raise InputError(f"{path} has format {found}, from a later geohaz than this one. Upgrade geohaz.")
