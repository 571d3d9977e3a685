"""A table of text, and the forms in which it is written."""

import csv
import io
import math
import re
from typing import NamedTuple

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "≥": r"$\geq$",
    "–": "--",
    "\n": " ",
}


class Table(NamedTuple):
    """Every cell is text, and stays text in each form."""

    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""

    def markdown(self) -> str:
        def line(cells: list[str]) -> str:
            return "| " + " | ".join(re.sub(r"([\\|`*_\[\]<&])", r"\\\1", " ".join(c.split())) for c in cells) + " |\n"

        body = "".join(map(line, [self.header, ["---"] * len(self.header), *self.rows]))
        return f"## {self.title}\n\n{body}" + (f"\n{self.note}\n" if self.note else "")

    def csv(self) -> str:
        text = io.StringIO()
        csv.writer(text).writerows([map(spreadsheet_text, row) for row in (self.header, *self.rows)])
        return text.getvalue()

    def latex(self) -> str:
        """A `tabular` that needs no package."""
        header, *rows = (
            " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in row) + r" \\"
            for row in (self.header, *self.rows)
        )
        columns = "l" + "r" * (len(self.header) - 1)
        lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"]
        return "\n".join(lines) + "\n"


def spreadsheet_text(cell: str) -> str:
    """`cell`, with a quote in front if a spreadsheet would run it as a formula."""
    is_number = re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) and not is_number else cell


def p_value(p: float) -> str:
    return "n/a" if math.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def median_generation(median: float) -> str:
    return "not reached" if math.isinf(median) else f"{median:g}"
