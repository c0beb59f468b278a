"""Whatever is written, or saved by a spreadsheet, reads back as it was."""

import csv
import unicodedata

import numpy as np
import pandas as pd
from hypothesis import example, given
from hypothesis import strategies as st

from observer.evaluation.corpus import Corpus, read_corpus, write_corpus
from observer.evaluation.tables import read_table, write_table
from observer.evaluation.validation import identity

awkward = st.sampled_from(["007", "1.10", "1e3", "NA", "null", "True", "=1+1", "'=a", "-", "a,b", 'say "a"', "a\nb"])
typed = st.text(st.characters(exclude_categories=["C"]), min_size=1, max_size=8)
names = (awkward | typed).map(lambda name: unicodedata.normalize("NFC", name).strip()).filter(bool)
finite = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(st.tuples(names, finite | st.just(np.nan), st.integers(-(2**62), 2**62), st.booleans()), min_size=1))
def test_a_table_that_was_written(tmp_path_factory, rows):
    table, path = pd.DataFrame(rows, columns=["viewer", "x", "count", "ok"]), tmp_path_factory.mktemp("t") / "t.csv"
    write_table(table, path)
    pd.testing.assert_frame_equal(read_table(path, ["viewer"], ["x"]), table, check_exact=True)


@given(
    rows=st.lists(st.tuples(names.filter(lambda name: name[0] != "'"), st.integers(-(10**8), 10**8)), min_size=1),
    style=st.sampled_from([(",", "."), ("\t", "."), (";", ","), ("|", "."), ("\t", ",")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from([[], [["Pilot study"]], [["Pilot study", ""], []]]),
    header=st.sampled_from([["viewer", "onset_ms"], ["Viewer", "Onset (ms)"], ["VIEWER ", " ONSET MS"]]),
)
def test_a_table_that_was_saved(tmp_path_factory, rows, style, encoding, ending, quoting, above, header):
    path, (separator, decimal) = tmp_path_factory.mktemp("t") / "t.csv", style
    cells = [[name, f"{hundredths / 100:.2f}".replace(".", decimal)] for name, hundredths in rows]
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(
            [*above, header, *cells]
        )
    table = read_table(path, ["viewer", "onset_ms"], ["onset_ms"])
    assert table.to_numpy().tolist() == [[name, hundredths / 100] for name, hundredths in rows]


@given(*[st.lists(names.filter(identity), min_size=1, max_size=3, unique_by=identity)] * 2, st.integers(0, 2**32))
@example(["a\nb"], ["a\nb"], 0)
def test_a_corpus(tmp_path_factory, clips, viewers, seed):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("corpus")
    size = {"width_px": 640, "height_px": 480, "duration_ms": 1000.5, "px_per_deg": rng.uniform(1, 99, len(clips))}
    trials = pd.MultiIndex.from_product([clips, viewers], names=["stimulus", "viewer"]).to_frame(index=False)
    gaze = trials.merge(pd.DataFrame({"onset_ms": rng.uniform(0, 300, 3).cumsum()}), "cross")
    gaze[["duration_ms", "x_px", "y_px"]] = rng.uniform(1, 400, (len(gaze), 3))
    samples = gaze.drop(columns="duration_ms").rename(columns={"onset_ms": "time_ms"})
    samples.loc[::3, ["x_px", "y_px"]] = np.nan
    corpus = Corpus(pd.DataFrame({"stimulus": clips, "group": clips} | size), gaze, samples, trials.assign(age=30))
    write_corpus(corpus, folder)
    for name in ("stimuli", "fixations", "samples", "trials"):
        written, back = getattr(corpus, name), getattr(read_corpus(folder), name)
        tables = (table[list(written)].sort_values(list(written), ignore_index=True) for table in (back, written))
        pd.testing.assert_frame_equal(*tables, check_dtype=False, check_exact=True)
