"""Matches a query's words against an object's name, label, colour and form."""

import re
import unicodedata
from functools import lru_cache

from qqstr_ros.memory.entries import Entry

NAMED, DESCRIBED = 2, 1  # how well the words fit; 0 for not at all
_FILLERS = frozenset({"a", "an", "the", "my", "our", "your", "his", "her", "their", "this", "that", "some", "all", "s"})
_SYNONYMS = {"gray": "grey", "violet": "purple", "knive": "knife", "mice": "mouse", "people": "person"}
_ANYTHING = frozenset({"object", "thing", "item", "one"})
_FORMS = {
    "ball": ("ball", "sphere", "round"),
    "box": ("box", "block", "cube"),
    "cylinder": ("cylinder",),
    "cone": ("cone",),
}
_WOOD, _METAL = ("brown", "orange", "yellow"), ("grey", "white")
_MATERIALS = dict.fromkeys(("wood", "wooden", "cardboard"), _WOOD) | dict.fromkeys(("metal", "steel", "silver"), _METAL)
COLORS = frozenset({"red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "grey", "white"})
_PLURAL = re.compile(r"(?<=[sxz])es$|(?<=[cs]h)es$|(?<=\w\w[^su])s$")


@lru_cache(maxsize=4096)
def terms_of(text: str) -> frozenset[str]:
    """Its words, whatever their articles, plurals and letter case."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())
    words = [word for word in words if word not in _FILLERS] or words or text.split()
    return frozenset(map(_stem, words))


def _stem(word: str) -> str:
    """ "Vase" and "vases" both give "vas", as "gas" and "gases" give "gas"."""
    word = re.sub(r"ies$|(?<=\w\w)ie$", "y", word)
    word = _PLURAL.sub("", word)
    word = _SYNONYMS.get(word, word)
    return re.sub(r"(?<=\w[sxz])e$", "", word)


@lru_cache(maxsize=4096)
def fit_of(query: frozenset[str], name: str, label: str, color: str, form: str) -> int:
    named = terms_of(name) | terms_of(label)
    if query <= named:
        return NAMED
    rest = query - named - {color} - _ANYTHING
    rest -= {term for term in rest if len(query) > 1 and color in _MATERIALS.get(term, ())}
    return NAMED if not rest and query & named else DESCRIBED if rest <= set(_FORMS.get(form, ())) else 0


def fit(query: frozenset[str], entry: Entry) -> int:
    return fit_of(query, entry.name or entry.gripper, entry.label, entry.color, entry.form)
