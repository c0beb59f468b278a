import pytest

from observer.support.yaml_files import read_yaml


def test_values_are_read_as_they_are_typed(tmp_path):
    (path := tmp_path / "plan.yaml").write_text("a: &x {margin: 1e-3, name: no}\nb: {<<: *x, name: 007}\n", "utf-16")
    assert read_yaml(path)["b"] == {"margin": 0.001, "name": 7}
    assert read_yaml(path, as_text=True)["a"] == {"margin": "1e-3", "name": "no"}


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize(
    ("text", "message"), [("a: 1\nb:\n  c: 1\n  c: 2\n", "given twice .* line 3"), ("a: 1\nb:\n\tc: 1\n", "^line 3: ")]
)
def test_a_slip_gets_one_line_that_says_where(tmp_path, text, message, as_text):
    (tmp_path / "plan.yaml").write_text(text)
    with pytest.raises(ValueError, match=message) as caught:
        read_yaml(tmp_path / "plan.yaml", as_text)
    assert "\n" not in str(caught.value)
