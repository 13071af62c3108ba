"""Reading files: against pandas, in memory, and as the size grows."""

import gzip
import hashlib
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import load_workbook

from benchmarks.cohorts import ROOT
from benchmarks.pages import table
from benchmarks.timing import against, once, seconds, show
from survalid.datasets.cohort import select
from survalid.datasets.files import read_files
from survalid.datasets.ref import DatasetRef
from survalid.limits import Limits

LOAD_GENOTYPES = """
import sys, time
from benchmarks.timing import peak_megabytes
from survalid.datasets.files import read_files
from survalid.datasets.ref import DatasetRef
from survalid.limits import Limits
start = time.perf_counter()
values = read_files(DatasetRef(features=sys.argv[1]), Limits()).values
assert values.shape == (500_000, 200) and values.dtype == "int8"
print(time.perf_counter() - start, peak_megabytes())
"""


def write_study(folder, genes, patients, *, in_rows=True, form="%.5g", missing=0.0):
    rng = np.random.default_rng(1)
    pool = np.array([form % value for value in rng.normal(8, 2, 100_000)], dtype=object)
    pool[rng.random(len(pool)) < missing] = "NA"
    ids = [f"P{i}" for i in range(patients)]
    symbols = [f"GENE{i}" for i in range(genes)]
    down, across = (symbols, ids) if in_rows else (ids, symbols)
    with (folder / "matrix.tsv").open("w") as file:
        print("id", *across, sep="\t", file=file)
        for label in down:
            print(label, "\t".join(rng.choice(pool, len(across))), sep="\t", file=file)
    outcome = {"os_days": rng.integers(1, 4000, patients), "status": rng.integers(0, 2, patients)}
    pd.DataFrame({"patient_id": ids} | outcome).to_csv(folder / "clinical.csv", index=False)
    return DatasetRef(features=str(folder / "matrix.tsv"), clinical=str(folder / "clinical.csv"))


def until_ready(ref):
    return seconds(lambda: select(read_files(ref, Limits()), ref).values)


def text(folder, label, shape=(20_000, 500), *, packed=False, single=False, **how):
    ref = write_study(folder, *shape, in_rows=not single, **how)
    path = Path(ref.features)
    if single:
        outcomes = Path(ref.clinical).read_text().replace(",", "\t").splitlines()
        values = (line.partition("\t")[2] for line in path.read_text().splitlines(True))
        path.write_text("".join(map("\t".join, zip(outcomes, values, strict=True))))
        ref.clinical = None
    if packed:
        ref.features = f"{path}.gz"
        Path(ref.features).write_bytes(gzip.compress(path.read_bytes(), 1))
    read = partial(pd.read_csv, ref.features, sep="\t")
    return compared(label, ref, partial(read, float_precision="round_trip"), read)


def workbook(folder):
    ref = write_study(folder, 5000, 200)
    path = folder / "matrix.xlsx"
    pd.read_csv(ref.features, sep="\t").to_excel(path, index=False, engine="xlsxwriter")
    ref.features = str(path)
    row = compared("xlsx, 5,000 × 200", ref, partial(pd.read_excel, path, engine="calamine"))
    floor = seconds(lambda: load_workbook(path).get_sheet_by_index(0, load_merged_cells=False))
    return [*row, ""], floor


def compared(label, ref, *peers):
    ours, theirs = until_ready(ref), [seconds(peer, 1) for peer in peers]
    return [label, show(ours), *(f"{show(peer)}: {against(peer / ours, 2)}" for peer in theirs)]


def floors(folder):
    """(what remains if numbers take no time to parse, the time to unpack the file)"""
    ref = write_study(folder, 20_000, 500)
    values = read_files(ref, Limits()).values

    def work():
        with Path(ref.features).open() as file:
            sum(line.count("\t") for line in file)
        hashlib.sha256(values.copy())

    packed = gzip.compress(Path(ref.features).read_bytes(), 1)
    return seconds(work), once(lambda: gzip.decompress(packed))


def growth(folder, in_rows):
    small, *larger = (
        until_ready(write_study(folder, *shape, in_rows=in_rows))
        for shape in ((5_000, 100), (50_000, 100), (5_000, 1_000))
    )
    ratios = [f"{time / small:.1f}×" for time in larger]
    return ["rows" if in_rows else "columns", f"{small:.3f} s", *ratios]


def genotypes(folder):
    rng, snps = np.random.default_rng(1), 500_000
    calls = np.array(["0", "1", "2", "NA"], dtype=object)
    with (folder / "calls.raw").open("w") as file:
        print("FID IID PAT MAT SEX PHENOTYPE", *(f"rs{i}_A" for i in range(snps)), file=file)
        for i in range(200):
            row = " ".join(rng.choice(calls, snps, p=[0.55, 0.35, 0.09, 0.01]))
            print(f"F{i} P{i} 0 0 1 -9", row, file=file)
    command = [sys.executable, "-c", LOAD_GENOTYPES, folder / "calls.raw"]
    output = subprocess.check_output(command, cwd=ROOT)
    return map(float, output.split())


def section():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sheet, calamine = workbook(folder)
        rows = [
            text(folder, "TSV, 5 digits"),
            text(folder, "The same, gzipped", packed=True),
            text(folder, "TSV, 17 digits, 1% missing", form="%.17g", missing=0.01),
            text(folder, "One wide table with the outcome", single=True),
            text(folder, "TSV, 5,000 × 100", (5000, 100)),
            sheet,
        ]
        floor, unpacking = floors(folder)
        growths = [growth(folder, in_rows) for in_rows in (True, False)]
        time, peak = genotypes(folder)
    return f"""
## Reading files

20,000 genes by 500 patients, unless stated. Survalid's time runs until the data are ready for
analysis: parsed, checked, matched to a clinical table, checksummed, and the outcome read. The peer
is a bare `pandas.read_csv`, or `read_excel` with calamine. With `float_precision="round_trip"` it
reads every number exactly, as Survalid does. Its default is exact for short numbers only. Most of
Survalid's time goes to splitting lines and parsing cells exactly, each one library call.

{table(["File", "Survalid", "pandas, exact", "pandas, default"], rows)}

Floors bound the gain. Going through the first file's lines, storing its values and checksumming
them takes {show(floor)} with no parsing at all. Both sides wait {show(unpacking)} for gzip, and
{show(calamine)} for calamine to open the sheet. Survalid also measures the sheet first, so that a
stray far cell cannot exhaust the memory.

Time as the size grows tenfold, from 5,000 genes by 100 patients:

{table(["Genes in", "Time", "10× the genes", "10× the patients"], growths)}

A PLINK `.raw` file of 200 patients by 500,000 SNPs with 1% missing calls loads in {time:.0f} s,
and the whole process peaks at {peak / 1000:.2f} GB (target 2 GB{", **missed**" * (peak >= 2000)}).
"""
