"""Japan's municipal codes."""

from collections.abc import Collection, Mapping, Sequence

from geohaz.inputs.tables.cells import parse_id

PREFECTURE_COUNT = 47


def check_digit(code: str) -> str:
    weighted = sum(int(digit) * weight for digit, weight in zip(code, (6, 5, 4, 3, 2), strict=True))
    return str((11 - weighted % 11) % 10)


def city_code(first_ward_code: str) -> str:
    """A designated city's own code: 01101 is the first ward of 01100, 14131 of 14130."""
    return first_ward_code[:4] + "0"


def code_readings(text: str) -> list[str]:
    """The five-digit codes that a cell could mean, likeliest first.

    Five digits are a code as they stand, or a six-digit code that has lost its leading zero.
    """
    digits = parse_id(text)
    if not (digits.isascii() and digits.isdigit() and 4 <= len(digits) <= 6):
        return []
    readings = [digits.zfill(5)] if len(digits) < 6 else []
    long = digits.zfill(6)
    if check_digit(long[:5]) == long[5]:
        readings.append(long[:5])
    return [code for code in readings if 1 <= int(code[:2]) <= PREFECTURE_COUNT]


def five_digit_codes(texts: Sequence[str], known: Collection[str] = ()) -> list[str]:
    """A whole column. Without `known` codes to go by, one that holds any other kind of code is left alone."""
    readings = {text: found for text in texts if (found := code_readings(text))}
    if not known and any(text and text not in readings for text in texts):
        return list(texts)
    chosen = -1 if _has_check_digits(readings, known) else 0
    return [readings[text][chosen] if text in readings else text for text in texts]


def _has_check_digits(readings: Mapping[str, Sequence[str]], known: Collection[str]) -> bool:
    """12203 is Ichikawa, or Shibetsu's 012203 without its zero; the column as a whole shows which."""
    as_five = {found[0] for text, found in readings.items() if len(text) < 6}.intersection(known)
    as_six = {found[-1] for text, found in readings.items() if found[-1] != text.zfill(5)}.intersection(known)
    if as_five or as_six:
        return len(as_six) > len(as_five)
    all_fit = all(text.zfill(6)[:5] in found for text, found in readings.items())
    return all_fit and (len(readings) > 3 or any(len(text) == 6 for text in readings))


def municipal_code(text: str) -> str | None:
    """The likeliest reading. Where the real codes are at hand, choose among `code_readings` instead."""
    return next(iter(code_readings(text)), None)
