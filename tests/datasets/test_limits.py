import gzip
import io
import tracemalloc

import pytest
import xlsxwriter

from survalid.errors import LimitError
from survalid.limits import Limits

MATRIX = "gene,A,B\n" + "".join(f"G{i},1.5,2.5\n" for i in range(50))


def test_a_file_may_reach_each_limit_but_not_pass_it(read):
    packed = gzip.compress(MATRIX.encode())
    limits = {"max_file_bytes": len(packed), "max_unpacked_bytes": len(MATRIX), "max_values": 100}
    assert read(packed, limits=Limits(**limits)).values.size == 100
    for name, limit in limits.items():
        with pytest.raises(LimitError, match=f"SURVALID_{name.upper()}"):
            read(packed, limits=Limits(**{name: limit - 1}))


def test_a_large_file_is_refused_before_its_values_take_memory(read):
    content = b"gene" + b",A" * 999 + b"\n" + (b"G" + b",1" * 999 + b"\n") * 15_000
    tracemalloc.start()
    with pytest.raises(LimitError):
        read(content, limits=Limits(max_values=10_000_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 10_000_000


def test_a_gzip_file_in_parts_is_refused_before_it_is_parsed(read, monkeypatch):
    monkeypatch.setattr("survalid.datasets.formats.read_grid", lambda *_: pytest.fail("parsed"))
    rows = "".join(f"G{i}" + ",1" * 999 + "\n" for i in range(5000))
    # As bgzip ends its files: with an empty part, which states a size of 0.
    content = gzip.compress(rows.encode()) + gzip.compress(b"")
    with pytest.raises(LimitError, match="MAX_VALUES"):
        read(content, limits=Limits(max_values=2 * len(content)))


def test_a_gct_file_is_refused_on_its_stated_size(read):
    with pytest.raises(LimitError):
        read("#1.2\n1000000\t1000\nName\tDescription\tA\n")


def test_a_workbook_is_measured_before_it_is_laid_out(read):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with pytest.raises(LimitError, match="MAX_VALUES"):
        read(file.getvalue())
    with pytest.raises(LimitError, match="MAX_UNPACKED_BYTES"):
        read(file.getvalue(), limits=Limits(max_unpacked_bytes=1000))
