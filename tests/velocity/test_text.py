import numpy as np
import pandas as pd
import pytest

from wavecast import read_velocity


def table(speed, separator=",", form="{:.0f}".format, end="\n"):
    return "".join(separator.join(map(form, row)) + end for row in speed)


def decimal_comma(value):
    return f"{value / 1000:g}".replace(".", ",")


def located(speed):
    z, x = (start + 40 * np.arange(n) for start, n in zip((1000, 2000), speed.shape, strict=True))
    return pd.DataFrame(speed, z, x)


FORMS = {
    "spaces": lambda s: table(s, "  ", "{:14.6e}".format),
    "tabs": lambda s: table(s, "\t"),
    "comma and space": lambda s: table(s, ", "),
    "windows": lambda s: "\ufeff" + table(s, end="\r\n"),
    "dos": lambda s: table(s, end="\r\n") + "\x1a",
    "old mac": lambda s: table(s, end="\r"),
    "no last line end": lambda s: table(s).rstrip(),
    "blank lines": lambda s: "\n" + table(s, end=",\n\n") + ",,,,\n",
    "title": lambda s: "Line 12, version 3\n# 5 7\n" + table(s),
    "named columns": lambda s: "a;b;c;d;e;f;g\n" + table(s, ";"),
    "decimal commas": lambda s: table(s, ";", decimal_comma),
    "decimal commas and spaces": lambda s: table(s, " ", decimal_comma),
    "quoted thousands": lambda s: table(s, ",", '"{:,.1f}"'.format),
    "ambiguous thousands": lambda s: table(s, "\t", "{:,.0f}".format),
    "spaced thousands": lambda s: table(s, ";", lambda v: f"{v:,.0f}".replace(",", " ")),
    "fortran": lambda s: table(s, " ", lambda v: f"{v:.4E}".replace("E", "D")),
    "pandas": lambda s: pd.DataFrame(s).to_csv(),
    "pandas without index": lambda s: pd.DataFrame(s).to_csv(index=False),
    "positions": lambda s: pd.DataFrame(s, np.arange(5) * 10, np.arange(7) * 25).to_csv(
        index_label="z"
    ),
    "far positions": lambda s: located(s).to_csv(index_label="depth"),
    "far positions, empty corner": lambda s: located(s).to_csv(),
    "rounded positions": lambda s: pd.DataFrame(s, [0, 12, 25, 38, 50]).to_csv(header=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_as_people_save_it(tmp_path, speed, reads, form):
    (tmp_path / "a.dat").write_bytes(FORMS[form](speed).encode())
    reads(tmp_path / "a.dat", spacing=1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"1500,1600,1700\n1500,1600,1700\n1500,16", "truncated: line 3"),
        (b"1500,1600\n1500,16", "truncated"),
        (b"1500,1600,17", "truncated"),
        (b"1500,1600\n1500,1600\nEND", "line 3, column 1 is 'END'"),
        (b"15OO,1600,1700\n1500,1600,1700\n1500,1600,1700\n", "line 1, column 1 is '15OO'"),
        (b"15OO,1600\n1500,1600\n1500,1600\n", "line 1, column 1 is '15OO'"),
        (b"1500,1600,1700\n1500,,1700\n", "line 2, column 2 is empty"),
        (b"2 3\n1500 1600 1700\n1500 1600 1700\n", "line 1 has 2 values"),
        (b"1500,1600\n#N/A,1600\n1500,1600\n", "line 2, column 1 is '#N/A'"),
        (b"NA,NA,1600\n1500,1600,1700\n1500,1600,1700\n", "line 1, column 1 is 'NA'"),
        (b"#DIV/0!,1600\n1500,1600\n1500,1600\n", "line 1, column 1 is '#DIV/0!'"),
        (b"1500\n1600\n", "at least two"),
        (b"500 100 1500\n500 200 1600\n600 100 1700\n600 200 1800\n", "lists points"),
        ("1500,1600\n1500,1600\n".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_fault_is_located(tmp_path, refuses, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    refuses(tmp_path / "a.csv", message, spacing=1)


@pytest.mark.parametrize("form", ["tabs", "decimal commas", "fortran", "quoted thousands"])
def test_a_last_line_cut_anywhere_is_called_truncated(tmp_path, refuses, form):
    # No value ends in zero, so that all are of one width.
    speed = 10 * np.random.default_rng(0).integers(150, 480, (30, 4)) + 1
    text = FORMS[form](speed).rstrip('"\n')
    for length in range(text.rindex("\n") + 3, len(text)):
        (tmp_path / "a.dat").write_text(text[:length])
        refuses(tmp_path / "a.dat", "truncated", spacing=1)


def test_a_title_does_not_hide_a_cut_number(tmp_path, refuses):
    (tmp_path / "a.dat").write_text("Line twelve\n" + table(np.full((30, 40), 2.25), form=str)[:-2])
    refuses(tmp_path / "a.dat", "truncated.*add a line end", spacing=1)


@pytest.mark.parametrize("water", [0, 3])
@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda t: t.to_csv(header=False), "first column .1040, 1080.* looks like positions"),
        (lambda t: t[::-1].to_csv(header=False), "first column .* looks like positions"),
        (lambda t: t.to_csv(index=False), "first row .2040, 2080.* looks like positions"),
        (lambda t: t.to_csv(index_label="1"), "looks like positions"),
        (lambda t: t.drop(1080).to_csv(index_label="z"), "does not rise in even steps"),
        (lambda t: t[::-1].to_csv(), "does not rise in even steps"),
    ],
)
def test_positions_are_never_read_as_speeds(tmp_path, refuses, save, message, water):
    speed = np.random.default_rng(0).integers(1500, 4800, (20, 30))
    speed[:water] = 1500
    (tmp_path / "a.csv").write_text(save(located(speed)))
    refuses(tmp_path / "a.csv", message, spacing=40)


@pytest.mark.parametrize("seed", range(20))
def test_gradients_with_a_body_inside_are_read_whole(tmp_path, seed):
    random, (z, x) = np.random.default_rng(seed), np.indices((12, 16))
    speed = 2000 + random.uniform(0, 150) * z + random.uniform(-20, 60) * x + x * z
    speed += random.uniform(-400, 900) * np.exp(-((z - 6) ** 2 + (x - 8) ** 2) / 8)
    np.savetxt(tmp_path / "a.txt", speed)
    np.testing.assert_allclose(read_velocity(tmp_path / "a.txt", spacing=1), speed, rtol=1e-6)


def test_three_layers_in_nearly_even_steps_are_no_labels(tmp_path):
    (tmp_path / "a.txt").write_text("1.5 1.5 1.5\n3.1 3.3 3.2\n4.5 4.4 4.6\n")
    assert read_velocity(tmp_path / "a.txt", spacing=10).shape == (3, 3)


def test_a_short_last_number_is_whole_where_widths_vary(tmp_path):
    speed = np.linspace(1500, 4000, 126).reshape(9, 14)
    (tmp_path / "a.dat").write_text(table(speed / 1000, form="{:g}".format).rstrip())
    np.testing.assert_allclose(read_velocity(tmp_path / "a.dat", spacing=1), speed)


@pytest.mark.parametrize(
    ("form", "doubt"), [("blank lines", "no empty column"), ("no last line end", "number is whole")]
)
def test_what_could_hide_a_loss_is_said(tmp_path, speed, reads, form, doubt):
    (tmp_path / "a.dat").write_text(FORMS[form](speed))
    assert doubt in reads(tmp_path / "a.dat", spacing=1).assumed


def test_a_linear_gradient_is_not_taken_for_labels(tmp_path, speed, reads):
    speed[:] = 1000 * (1 + np.arange(5)[:, None] + 0.5 * np.arange(7))
    np.savetxt(tmp_path / "a.txt", speed / 1000)
    reads(tmp_path / "a.txt", spacing=1)


@pytest.mark.parametrize(
    ("names", "rises"),
    [
        ("x0,x10,x20,x100", True),
        ("x-1,x-2,x-3,x-4", True),
        ("x=-20 m,x=-10 m,x=0 m,x=10 m", True),
        ("x30,x20,x10,x0", False),
        ("c1,c10,c2,c3", False),
    ],
)
def test_named_columns_are_never_read_out_of_their_order(tmp_path, names, rises):
    file = tmp_path / "model.csv"
    file.write_text(f"{names}\n1500,1700,1600,1900\n2000,2400,2100,2200\n")
    if rises:
        assert read_velocity(file, spacing=10).values[0].tolist() == [1500, 1700, 1600, 1900]
    else:
        with pytest.raises(ValueError, match="line 1 names its columns .* do not rise"):
            read_velocity(file, spacing=10)
