"""A model that must be downloaded is announced in one line, without the libraries' own progress bars."""

import pytest


def test_a_download_is_announced_once_and_shows_no_bar(caplog):
    bars = pytest.importorskip("transformers").utils.logging
    from slantwise.providers.local.model import pretrained

    class NotOnDisk:
        @staticmethod
        def from_pretrained(source, *, trust_remote_code, local_files_only=False):
            if local_files_only:
                raise OSError(f"{source} is not in the cache")
            return bars.is_progress_bar_enabled()

    assert [pretrained(NotOnDisk, "maker/new-model") for _ in range(2)] == [False, False]
    assert caplog.messages == ["Downloading maker/new-model from the Hugging Face hub. This is done once."]
