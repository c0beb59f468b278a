import numpy as np
import pandas as pd
import pytest

from observer.reports.compare import with_interval
from observer.reports.page import Page


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([96.94, 100.0, 3.12], ["96.9", "100.0", "3.1"]),
        ([5206.4, 0.0, np.nan], ["5,206", "0", "–"]),
        ([2.0, 0.5], ["2.0", "0.5"]),
        ([276.2, 0.0412, -0.0001], ["276.200", "0.041", "0.000"]),
        ([np.inf, 1.5], ["inf", "1.5"]),
    ],
)
def test_a_column_has_one_precision(tmp_path, values, shown):
    (page := Page(tmp_path, "")).table(pd.DataFrame({"value": values}))
    assert [value for (value,) in page.blocks[0]["rows"]] == shown


def test_an_interval_has_its_figures_precision():
    assert with_interval(1.304, -0.391, 3.0).split() == ["1.30", "[-0.39,", "3.00]"]
