"""Markdown tables, and their places in docs/accuracy.md."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "accuracy.md"


def figures(*values: float, digits: int = 1) -> str:
    return " / ".join(f"{value:.{digits}f}".replace("nan", "-") for value in values)


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, ["---"] * len(header), *rows])


def rewrite(name: str, table: str) -> None:
    """Replace what stands between <!-- name --> and <!-- end -->."""
    pattern = rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)"
    text, count = re.subn(pattern, lambda _: f"\n{table}\n", PAGE.read_text(), count=1, flags=re.DOTALL)
    if count != 1:
        raise LookupError(f"{PAGE} has no place for the table '{name}'")
    PAGE.write_text(text)
