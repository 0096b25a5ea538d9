"""The fuzzer's check, on its seeds cut short at every byte. It does not need atheris."""

import pytest

from tests.fuzz.readers import SEEDS, read


@pytest.mark.parametrize("kind", SEEDS)
def test_a_truncated_file_raises_only_the_library_s_errors(kind, tmp_path):
    for seed in SEEDS[kind]:
        for end in range(len(seed) + 1):
            (tmp_path / "input").write_bytes(seed[:end])
            read(kind, tmp_path / "input")
