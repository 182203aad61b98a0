import numpy as np
import pytest

from wavecast.report.latex_text import latex_text
from wavecast.report.markup import TextTable, from_markdown, markdown_text, to_latex, to_markdown


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a_b & 5% #1 $x$", r"a\_b \& 5\% \#1 \$x\$"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("~^<|>", r"\textasciitilde{}\textasciicircum{}$<$$|$$>$"),
        ("a\n\nb--c", "a b-{}-c"),
        ("W₁ ≤ 10⁻³", r"W\textsubscript{1} $\leq$ 10\textsuperscript{$-$}\textsuperscript{3}"),
        ("Mate\u0301rn ν 中", r"Matérn $\nu$ [U+4E2D]"),
    ],
)
def test_latex_prints_text_as_typed(text, expected):
    assert latex_text(text) == expected


def test_markdown_prints_text_as_typed():
    assert markdown_text("*a*|<b>\n[c](d)\\") == r"\*a\*\|\<b\> \[c\](d)\\"


def test_every_part_of_a_table_is_escaped():
    name = "a_b"
    table = TextTable(name, name, name, [(name, [name])], [[name, name]], [[name, name]])
    for text, count in ((to_markdown(table), 8), (to_latex(table), 9)):
        assert name not in text
        assert text.count(r"a\_b") == count


def test_a_latex_row_never_starts_with_what_a_line_break_would_swallow():
    table = TextTable("", "", "", [("m", ["ours"])], [["[a]", "1"], ["*b", "2"]], [])
    assert "{}[a] & 1 \\\\\n{}*b & 2" in to_latex(table)


@pytest.mark.parametrize("seed", range(20))
def test_markdown_reads_back_whatever_the_text(seed):
    rng = np.random.default_rng(seed)

    def text():
        return " ".join("".join(rng.choice(list("a |\\*<&$-:ε"), rng.integers(6))).split())

    groups = [(f"a{text()}", ["ours", "paper"]), ("b (relu, 4)", [""]), ("b (relu, 8)", [""])]
    rows = [[text() for _ in range(5)] for _ in range(3)]
    table = TextTable(text(), text(), text(), groups, rows, [])
    assert from_markdown(to_markdown(table)) == table
