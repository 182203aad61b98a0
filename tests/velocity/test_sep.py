import pytest

USUAL = "n1=5 n2=7 d1=4 d2=8 data_format=native_float"


@pytest.fixture
def written(tmp_path, speed):
    def write(header, dtype="<f4", order="F"):
        (tmp_path / "my data@").write_bytes(speed.astype(dtype).tobytes(order))
        (tmp_path / "a.H").write_text(f'in="my data@"\n{header}\n')
        return tmp_path / "a.H"

    return write


@pytest.mark.parametrize(
    ("header", "dtype", "order"),
    [
        (USUAL, "<f4", "F"),
        (f"n1=99\r\n\r\nsfwindow: n1=5\r\n{USUAL} # n2=3", "<f4", "F"),
        (f'{USUAL} in="/where/it/was/made/my data@"', "<f4", "F"),
        (f'{USUAL} d1=0.004 unit1="km" d2=8e-3 label2="Distance (km)"', "<f4", "F"),
        (f"{USUAL} data_format=xdr_double", ">f8", "F"),
        ("n1=5 n2=7 d1=4 d2=8", ">f4", "F"),
        ("n1=5 n2=7 d1=4 d2=8", "<f4", "F"),
        (f"{USUAL} n1=7 n2=5 d1=8 d2=4 label1=X label2='Depth'", "<f4", "C"),
        (f"{USUAL} n1=7 n2=1 n3=5 d1=8 d2=1 d3=4", "<f4", "C"),
    ],
)
def test_headers_as_programs_write_them(written, reads, header, dtype, order):
    reads(written(header, dtype, order), (8, 4))


def test_fastest_and_spacing_overrule_the_header(written, reads):
    path = written(f"{USUAL} n1=7 n2=5", order="C")
    reads(path, (4, 8), fastest="x")
    assert "overrules" in reads(path, (3, 3), fastest="x", spacing=3).assumed


def test_a_header_with_old_line_ends_and_an_origin(tmp_path, speed, reads):
    (tmp_path / "a.H@").write_bytes(speed.tobytes("F"))
    (tmp_path / "a.H").write_bytes(f"# a model\r{USUAL}\ro2=3000\r".encode())
    assumed = reads(tmp_path / "a.H", (8, 4)).assumed
    assert "x counts from the first node, which the file puts at 3000" in assumed


def test_rsf_that_holds_its_own_data(tmp_path, speed, reads):
    path = tmp_path / "a.rsf"
    path.write_bytes(f'{USUAL} in="stdin"\n\f\f\4'.encode() + speed.tobytes("F"))
    assert reads(path, (8, 4)).format == "rsf"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("n2=8", "truncated"),
        ("n3=2", "two axes"),
        ("d1=0.004", "may be in km. Give spacing"),
        ("unit1=s", "no known length"),
        ("n1=1 n2=5 n3=7", "Give fastest"),
        ("in=gone", "gone, is missing"),
        ("n1=five", "n1=five"),
        ("data_format=native_complex", "native_complex"),
    ],
)
def test_a_fault_is_named(written, refuses, change, message):
    refuses(written(f"{USUAL} {change}"), message)
