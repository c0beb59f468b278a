import pytest

from observer.evaluation.corpus import read_corpus, read_fixations

STIMULI = "stimulus,width_px,height_px,duration_ms,px_per_deg,split\n1001,800,600,900,24,Train\nb,640,480,900,30,test\n"
FIXATIONS = (
    "stimulus,viewer,onset_ms,duration_ms,x_px,y_px\n1001,007,300,100,1,2\nb,007,0,100,3,4\n1001,007,0,100,5,6\n"
    "1001,NA,0,100,7,8\n"
)
TRIALS = "stimulus,viewer,Condition,item\n1001,007,a,1\nb,007,b,2\n1001,NA,b,3\n"


@pytest.fixture
def corpus(tmp_path):
    def write(**tables):
        for name, text in ({"stimuli": STIMULI, "fixations": FIXATIONS, "trials": TRIALS} | tables).items():
            (tmp_path / f"{name}.csv").write_text(text)
        return read_corpus(tmp_path)

    return write


def test_names_stay_text_and_trials_come_in_order(corpus, tmp_path):
    fixations = corpus().fixations
    assert fixations.viewer.tolist() == ["007", "007", "007", "NA"]
    assert fixations.x_px.tolist() == [5, 1, 3, 7]
    assert read_fixations(tmp_path / "fixations.csv").equals(fixations)


@pytest.mark.parametrize(
    ("table", "old", "new", "message"),
    [
        ("stimuli", "b,640", "1001,640", "stimuli.csv, row 3: stimulus '1001' is listed twice"),
        ("stimuli", "640", "0", "row 3: width_px 0 must be above 0"),
        ("stimuli", "640", "640.5", "row 3: width_px 640.5 must be a whole number"),
        ("stimuli", ",30,", ",inf,", "row 3: px_per_deg inf must be"),
        ("fixations", "b,007", "c,007", "fixations.csv, row 3: stimulus 'c' is not in stimuli.csv"),
        ("fixations", "300,100", "300,-1", "row 2: duration_ms -1 must be"),
        ("fixations", "300,100", ",100", "row 2: onset_ms is empty"),
        ("fixations", "300,100", "0,100", "row 4: onset_ms 0 is the onset of an earlier row"),
        ("fixations", "b,007", "b,na", "row 5: viewer 'NA' is also spelt 'na'"),
        ("trials", "1001,NA", "1001,007", "trials.csv, row 4: viewer '007' is listed twice"),
    ],
)
def test_a_fault_is_named_by_file_row_and_value(corpus, table, old, new, message):
    with pytest.raises(ValueError, match=message):
        corpus(**{table: {"stimuli": STIMULI, "fixations": FIXATIONS, "trials": TRIALS}[table].replace(old, new)})


@pytest.mark.parametrize(
    ("choice", "x_px"),
    [
        ({"split": "train"}, [5, 1, 7]),
        ({"stimuli": ["b"]}, [3]),
        ({"where": "condition=b"}, [3, 7]),
        ({"where": "Condition=b,split=train"}, [7]),
        ({"where": "item=1|3 & viewer!=NA"}, [5, 1]),
        ({"where": {"item": [2, 3], "width_px": 640}}, [3]),
    ],
)
def test_select(corpus, choice, x_px):
    part = corpus().select(**choice)
    assert part.fixations.x_px.tolist() == x_px
    assert set(part.stimuli.stimulus) == set(part.trials.stimulus) == set(part.fixations.stimulus)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("condition=c", "no trial has condition=c; the corpus has a, b"),
        ("colour=a", "no column 'colour'"),
        ("condition", "must look like"),
        ("condition=a,item=2", "no trial matches"),
    ],
)
def test_a_selection_of_nothing_is_an_error(corpus, where, message):
    with pytest.raises(ValueError, match=message):
        corpus().select(where=where)


def test_conditions_come_from_trials_and_stimuli(corpus):
    expected = [["1001", "007", "a", "train"], ["b", "007", "b", "test"], ["1001", "NA", "b", "train"]]
    assert corpus().conditions("condition,split").to_numpy().tolist() == expected


def test_unknown_geometry_reads_but_degrees_name_the_setting(corpus):
    with pytest.raises(ValueError, match=r"lacks px_per_deg for b.*px_per_deg="):
        corpus(stimuli=STIMULI.replace(",30,", ",,")).px_per_deg()
    with pytest.raises(ValueError, match="screen_px="):
        corpus(stimuli=STIMULI.replace("640,480", ",")).px_per_deg()
