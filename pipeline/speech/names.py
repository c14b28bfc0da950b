"""Compares names as captions, name tags and speakers files write them."""

import re
import unicodedata

from pipeline.speech.lines import terms

_TITLES = {"dr", "prof", "professor", "mr", "ms", "mrs", "mx", "phd", "md"}
_ASIDE = re.compile(r"\(.*?\)")


def same_name(a: str, b: str) -> bool:
    """Whatever the accents, titles or order: "Ruiz, Zoë" is "Dr Zoe Ruiz (she/her)"."""
    first, second = (_parts(_ASIDE.sub("", name)) for name in (a, b))
    return bool(first) and first == second


def holds_name(label: str, name: str) -> bool:
    """As "Ada Moss, Acme" holds "Ada Moss". One word alone may be somebody else's too."""
    fewer, more = sorted((_parts(label), _parts(name)), key=len)
    return label == name or same_name(label, name) or (len(fewer) > 1 and fewer <= more)


def _parts(name: str) -> set[str]:
    bare = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return set(terms("".join(bare))) - _TITLES
