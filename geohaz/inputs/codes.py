"""Japan's municipal codes."""

from collections.abc import Sequence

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


def five_digit_codes(texts: Sequence[str]) -> list[str]:
    """A whole column, whose check digits show whether it has six. Other kinds of code are left alone."""
    given = [text for text in texts if text]
    if not all(map(code_readings, given)):
        return list(texts)
    has_check_digits = all(text.zfill(6)[:5] in code_readings(text) for text in given)
    is_long = has_check_digits and (len(set(given)) > 3 or any(len(text) == 6 for text in given))
    return [text and code_readings(text)[-1 if is_long else 0] for text in texts]


def municipal_code(text: str) -> str | None:
    """The likeliest reading. Where the real codes are at hand, choose among `code_readings` instead."""
    return next(iter(code_readings(text)), None)
