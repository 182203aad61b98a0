import pytest

from wavecast.report.markup import TextTable, latex_text, markdown_text, to_latex, to_markdown


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a_b & 5% #1 $x$", r"a\_b \& 5\% \#1 \$x\$"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("~^<|>", r"\textasciitilde{}\textasciicircum{}$<$$|$$>$"),
        ("a\n\nb--c", "a b-{}-c"),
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
