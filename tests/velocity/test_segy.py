import struct

import numpy as np
import pytest


def ibm(value):
    """A whole number from 256 to 65,535 as a base-16 float."""
    digits = 3 if value < 16**3 else 4
    return (64 + digits) << 24 | int(value) << 4 * (6 - digits)


def written(path, speed, order=">", code=5, lines=lambda trace: (0, 0)):
    """Byte by byte from the standard, so that segyio does not check itself."""
    header = bytearray(b"\x40" * 3200 + bytes(400))
    struct.pack_into(f"{order}h2xh2xh", header, 3216, 6250, len(speed), code)
    for number, trace in enumerate(speed.T):
        own = bytearray(240)
        struct.pack_into(f"{order}hh", own, 114, len(speed), 6250)
        struct.pack_into(f"{order}ii", own, 188, *lines(number))
        values = np.array([ibm(value) for value in trace]) if code == 1 else trace
        header += own + values.astype(order + {1: "u4", 3: "i2", 5: "f4"}[code]).tobytes()
    path.write_bytes(header)
    return path


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", [1, 3, 5])
def test_every_encoding_and_byte_order(tmp_path, speed, reads, order, code):
    reads(written(tmp_path / "a.vp", speed, order, code), (12.5, 6.25), spacing=(12.5, 6.25))


def test_the_sample_interval_is_not_trusted(tmp_path, speed, refuses):
    refuses(written(tmp_path / "a.segy", speed), "interval is 6250.*Give spacing")


@pytest.mark.parametrize("by", [1, 100, 7 * 260, 7 * 260 + 2000])
def test_a_truncated_file_is_called_so(tmp_path, speed, refuses, cut, by):
    refuses(cut(written(tmp_path / "a.segy", speed), by), "truncated", spacing=1)


def test_fewer_traces_than_the_header_counts_are_remarked(tmp_path, speed, reads):
    content = bytearray(written(tmp_path / "a", speed).read_bytes())
    for count, is_remarked in ((7, False), (9, True)):
        struct.pack_into(">h", content, 3212, count)
        (tmp_path / "a").write_bytes(content)
        assert ("truncated" in reads(tmp_path / "a", spacing=1).assumed) == is_remarked


def test_a_volume_is_refused_and_a_diagonal_line_is_not(tmp_path, speed, reads, refuses):
    refuses(written(tmp_path / "a", speed[:, :6], lines=lambda i: divmod(i, 3)), "2 inlines and 3")
    reads(written(tmp_path / "a", speed, lines=lambda i: (i, i)), spacing=1)
