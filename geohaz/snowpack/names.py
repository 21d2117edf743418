"""Decoding a station's name. A few bytes are too little for a general guess at their encoding."""

import re
from contextlib import suppress

WESTERN_MARKS = "\N{RIGHT SINGLE QUOTATION MARK}\N{EN DASH}\N{ACUTE ACCENT}\N{NO-BREAK SPACE}°·"
BESIDE_A_LATIN_LETTER = re.compile(r"[A-Za-z][^\x00-\x7f]|[^\x00-\x7f][A-Za-z]")
HALF_WIDTH_KATAKANA = re.compile(rb"[\xa6-\xdf]+")
TWO_COMMON_JAPANESE_CHARACTERS = re.compile(rb"(?:[\x81-\x9f].){2}")


def decode_name(raw: bytes) -> str | None:
    """From UTF-8, cp932 or cp1252, which holds the letters of Latin-1. None if it is in none of them."""
    unicode, japanese, western = (_decoded(raw, encoding) for encoding in ("utf-8", "cp932", "cp1252"))
    if unicode is not None:  # a few half-width katakana can be valid UTF-8 by chance, but make no word
        is_word = len(unicode) > 2 and unicode.isalpha()
        return japanese if HALF_WIDTH_KATAKANA.fullmatch(raw) and not is_word else unicode
    if japanese is None or western is None:
        return japanese or western
    return western if _is_western(raw, japanese, western) else japanese


def _decoded(raw: bytes, encoding: str) -> str | None:
    with suppress(UnicodeDecodeError):
        return raw.decode(encoding)
    return None


def _is_western(raw: bytes, japanese: str, western: str) -> bool:
    """Read as cp932, an accented letter becomes a stray character inside a Latin word."""
    unusual = [char for char in western if not char.isascii()]
    if not all(char.isalpha() or char in WESTERN_MARKS for char in unusual):
        return False
    if TWO_COMMON_JAPANESE_CHARACTERS.search(raw):
        return False
    is_one_lone_byte = len(unusual) == 1 and len(japanese) == len(western)
    return is_one_lone_byte or bool(BESIDE_A_LATIN_LETTER.search(japanese))
