import shutil

import scorecard_report as sr
from tests.archive.test_signing import key_pair


def test_two_copies_of_a_signers_key_both_verify(pack, tmp_path):
    private, public = key_pair(tmp_path, "a")
    sr.sign(pack, private, "Validation")
    copy, stranger = shutil.copy(public, tmp_path / "copy.pub"), key_pair(tmp_path, "b")[1]
    found = sr.verify(pack, keys=[public, copy, stranger])
    assert found.differences == [f"no valid signature by the key {stranger}"]
