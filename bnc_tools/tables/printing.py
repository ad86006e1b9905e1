"""Names and tables as plain text."""

from collections.abc import Sequence


def distinct(names: list[str]) -> list[str]:
    """Names that any format can hold, and that stay apart when it trims or folds white space."""
    taken: dict[str, None] = {}
    for name in names:
        if not name or not name.isprintable() or name != " ".join(name.split()):
            name = repr(name).replace("  ", r" \x20")
        while name in taken:
            name += "'"
        taken[name] = None
    return list(taken)


def aligned(rows: Sequence[Sequence[object]], align: str = "<", indent: str = "") -> str:
    """Rows as aligned text. `align` has < or > for the first columns; the others go right."""
    cells = [list(map(str, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    forms = [
        f"{side}{width}" for side, width in zip(align.ljust(len(widths), ">"), widths, strict=True)
    ]
    return "\n".join((indent + "  ".join(map(format, row, forms))).rstrip() for row in cells)
