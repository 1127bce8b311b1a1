import pytest

from soundpost.files import atomic_path, try_lock


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    target = tmp_path / "new" / "file"
    with atomic_path(target) as draft:
        draft.write_text("first")
        assert not target.exists()
    with pytest.raises(OSError), atomic_path(target) as draft:
        draft.write_text("half")
        raise OSError("The disk is full")
    assert list(target.parent.iterdir()) == [target]
    assert target.read_text() == "first"


def test_a_lock_has_one_holder_at_a_time(tmp_path):
    unlock = try_lock(tmp_path / "lock")
    assert try_lock(tmp_path / "lock") is None
    unlock()
    unlock = try_lock(tmp_path / "lock")
    assert unlock
    unlock()
