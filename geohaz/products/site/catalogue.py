"""The page's own messages, and the job's words that fill blanks in any of them."""

from pathlib import Path

import orjson

from geohaz.products.content import Presentation
from geohaz.products.site.packing import Json

LANGUAGES = ("ja", "en")
# These speak of roofs, so a page without a built-in layer does not even carry them.
BUILT_IN_MESSAGES = ("calculator.", "details.season", "flag.", "method.", "outlook.")


def messages(language: str, *, has_built_in: bool) -> dict[str, str]:
    texts = orjson.loads((Path(__file__).with_name("messages") / f"{language}.json").read_bytes())
    return {key: text for key, text in texts.items() if has_built_in or not key.startswith(BUILT_IN_MESSAGES)}


def area_blanks(presentation: Presentation, language: str) -> Json:
    one, many = (getattr(words, language) for words in (presentation.area_word, presentation.areas_word))
    if language == "ja":
        return {"area": one, "areas": many}
    starts_with_vowel = one.lower().startswith(tuple("aeiou")) and not one.lower().startswith("uni")
    return {
        "area": one,
        "areas": many,
        "Area": one[:1].upper() + one[1:],
        "Areas": many[:1].upper() + many[1:],
        "anArea": f"{'an' if starts_with_vowel else 'a'} {one}",
        # A job's areas may be basins or road sections, which announce nothing.
        "authority": one if one == Presentation().area_word.en else "local authority",
    }
