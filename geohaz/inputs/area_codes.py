"""Whether the codes of a boundary file identify its municipalities."""

import re

import pandas as pd

from geohaz.errors import InputError
from geohaz.inputs.places import place_key
from geohaz.inputs.tables.cells import BLANKS

# Columns whose number comes before a code that repeats in each prefecture (e-Stat) or state (US Census).
PREFIX_NAMES = ("KEN", "PREF", "pref_code", "都道府県コード", "STATEFP", "STATE")
PREFIX_DIGITS, LOCAL_DIGITS = 2, 3
NEVER_A_CODE = re.compile(r"\W*|-\d+|9{5,}|unknown|不明|なし")


def without_placeholders(codes: pd.Series, names: pd.Series) -> pd.Series:
    """Blank where a cell only stands in for a code."""
    name_counts = names.groupby(codes).nunique()
    given = set(name_counts.index)

    def is_placeholder(code: str) -> bool:
        is_shared = name_counts[code] > 1
        if code.isalpha() and code.casefold() in BLANKS:  # among codes of letters, NA is Namibia or Naples
            return is_shared or any(re.search(r"\d", other) for other in given)
        if re.fullmatch("0+", code):  # numbering may start at zero
            return is_shared or code[:-1] + "1" not in given
        is_nines = is_shared and bool(re.fullmatch("9{3,}", code))
        return is_nines or code.casefold() in BLANKS or bool(NEVER_A_CODE.fullmatch(code.casefold()))

    return codes.mask(codes.isin([code for code in given if is_placeholder(code)]), "")


def identifying_codes(areas: pd.DataFrame) -> pd.Series:
    """The codes, lengthened by `prefix` if only that tells the areas apart.

    `areas` has `code`, `name`, `prefecture`, `prefix`, and `source`: the file and the feature.
    """
    codes = areas["code"]
    if _clash(areas, codes) is None:
        return codes
    if (codes.str.fullmatch(r"\d{1,3}") & areas["prefix"].str.fullmatch(r"\d\d?")).all():
        codes = areas["prefix"].str.zfill(PREFIX_DIGITS) + codes.str.zfill(LOCAL_DIGITS)
    if (clash := _clash(areas, codes)) is None:
        return codes
    first, second = (
        f"{f'{area.prefecture} {area.name}'.strip()} ({area.source})" for area in clash.itertuples()
    )
    raise InputError(
        f"{first} and {second} share the code '{clash['code'].iloc[0]}'. Under [municipalities], name a "
        'column that differs for each municipality, for example columns = { code = "GEOID" }. '
        "If they are one municipality, give them one name."
    )


def _clash(areas: pd.DataFrame, codes: pd.Series) -> pd.DataFrame | None:
    """Two areas that share a code and are not the same place."""
    repeated = areas.assign(code=codes)[codes.duplicated(keep=False)]
    for label in ("name", "prefecture", "prefix"):
        known = repeated[repeated[label] != ""].drop_duplicates(["code", label])
        known = known.assign(key=known[label].map(place_key)).drop_duplicates(["code", "key"])
        clashing = known[known["code"].duplicated(keep=False)]
        if len(clashing):
            return clashing.sort_values("code", kind="stable")[:2]
    return None
