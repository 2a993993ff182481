"""One name for each id, though a detector may change its mind about the label."""

import re
from collections.abc import Mapping, Sequence


def renamed(sentence: str, names: Mapping[int, str], vocabulary: Sequence[str]) -> str:
    """The sentence, with each "label id" in it replaced by that id's name."""
    labels = sorted({label or "object" for label in ("", *vocabulary) if label in sentence}, key=len, reverse=True)
    mention = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, labels))}) (\d+)\b(?!\.\d)")
    return mention.sub(lambda found: names.get(int(found[1]), found[0]), sentence)
