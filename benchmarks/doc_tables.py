"""Tables in the docs that a script keeps current. Each lies between `<!-- NAME -->` and `<!-- /NAME -->`."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def markdown(rows: list[dict[str, str]]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def rewrite(page: str, mark: str, table: str) -> None:
    marked = re.compile(rf"(<!-- {mark} -->\n).*?(<!-- /{mark} -->)", re.DOTALL)
    text, count = marked.subn(lambda found: f"{found[1]}{table}\n{found[2]}", (DOCS / page).read_text(encoding="utf-8"))
    if count != 1:
        raise SystemExit(f"docs/{page} must have one pair of {mark} marks")
    (DOCS / page).write_text(text, encoding="utf-8")
    print(table, flush=True)
