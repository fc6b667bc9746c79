"""Every method's request keys, tables and sentences stay as recorded. A change of keys makes users pay again."""

import pytest
from support import pinned


@pytest.mark.parametrize("study", [pinned.coded, pinned.varied])
def test_a_study_gives_what_was_recorded(study, tmp_path):
    for name, text in pinned.record(study, tmp_path).items():
        assert text.splitlines() == (pinned.RECORDS / name).read_text(encoding="utf-8").splitlines(), name
