from hypothesis import given
from hypothesis import strategies as st

from thales_tui.runs.mirror import Mirror


@given(st.lists(st.lists(st.sampled_from(["one\n", "zwölf\n", "", "three"]), max_size=4), max_size=5))
def test_a_file_always_holds_its_latest_pieces(tmp_path_factory, versions):
    mirror = Mirror(root := tmp_path_factory.mktemp("run"))
    for pieces in versions:
        assert not list(mirror.update({"a/b.md": pieces}))
        assert (root / "a/b.md").read_text() == "".join(pieces)


def test_what_an_earlier_process_left_is_repaired_without_a_report(tmp_path):
    (tmp_path / "log.md").write_text("one\ntw")
    assert not list(Mirror(tmp_path).update({"log.md": ["one\n", "two\n"]}, left_by_us=lambda name, data: True))
    assert (tmp_path / "log.md").read_text() == "one\ntwo\n"


def test_every_edit_is_kept_even_of_a_file_that_is_to_go(tmp_path):
    mirror = Mirror(tmp_path)
    for text, pieces in (("first", ["ours\n"]), ("second", None)):
        (tmp_path / "log.md").write_text(text)
        (edit,) = mirror.update({"log.md": pieces})
        assert edit.added == text
    assert sorted(path.read_text() for path in (tmp_path / "_edited").iterdir()) == ["first", "second"]
