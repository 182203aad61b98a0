import ast
import re

from wavecast.digests import PACKAGE
from wavecast.report.latex_text import latex_text
from wavecast.report.markup import TextTable, to_latex

ODD = r"\input{none} \end{table} & 5% #1 $x ~^_ [a] *b <|> `" + '"'
CHARACTERS = "".join(map(chr, [*range(32, 0x400), *range(0x2000, 0x2300), 0x27E8, 0x27E9]))
PRINTABLE = " ".join(each for each in CHARACTERS if "[U+" not in latex_text(each))


def made_up(rows, groups, cell="0.1234", caption="A caption. " * 40):
    headings = [(f"Model {place}", ["ours", "paper"]) for place in range(groups)]
    cells = [[f"row{place}.", *[cell] * 2 * groups] for place in range(rows)]
    return TextTable(caption, "A note. " * 40, "Set", headings, cells[:-1], cells[-1:])


def test_a_studys_tables_compile(compile_tables, first_run):
    tables = [file.read_text("utf-8") for file in first_run[0].folder.glob("results/**/*.tex")]
    assert len(tables) >= 4
    compile_tables(tables)


def test_tables_of_every_shape_and_any_text_compile(compile_tables):
    tables = [
        *(made_up(rows, groups) for rows, groups in [(1, 1), (36, 4), (15, 14), (130, 2)]),
        made_up(30, 1, cell="Many words in a cell. " * 5),
        made_up(2, 1, caption=PRINTABLE),
        TextTable(ODD, ODD, ODD, [(ODD, [ODD])], [[ODD, ODD], ["[a]", "*"]], [["中", ""]]),
    ]
    compile_tables(map(to_latex, tables))


def test_a_table_cut_over_pages_keeps_each_value_once():
    text = to_latex(made_up(130, 6))
    assert text.count("0.1234") == 130 * 12
    assert re.findall(r"row(\d+)\.", text) == [str(place) for place in range(130)] * 2


def test_latex_has_every_character_that_the_packages_tables_use():
    sources = [file.read_text("utf-8") for file in PACKAGE.rglob("*.py")]
    writers = [ast.parse(text) for text in sources if "write_table(" in text]
    nodes = [node for tree in writers for node in ast.walk(tree)]
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    texts = [str(n.value) for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
    assert len(writers) >= 4
    assert [text for text in texts if "[U+" in latex_text(text)] == []
