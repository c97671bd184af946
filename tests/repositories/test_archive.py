import gzip
import random
import tarfile

import pytest

from fetchwell import FetchwellError
from fetchwell.repositories import archive
from tests.rig.archives import header, packed, tar
from tests.rig.gitea import Link


def unpack(content):
    return archive.unpack(content, lambda path: None if path.endswith(".png") else -len(path))


def test_only_text_under_a_sound_name_is_kept():
    files = {"a.md": "A", "../b.md": "B", "x/../../c.md": "C", "d\n.md": "D", "e.png": "E", "f": b"\0"}
    unpacked = unpack(packed(files | {"x/link": Link("../a.md")}))
    assert (unpacked.files, unpacked.links) == ({"a.md": b"A"}, {"x/link": "a.md"})
    assert not unpack(packed({"etc/passwd": "x"}, top="/")).files


def test_past_the_limit_on_text_the_likeliest_files_stay(monkeypatch):
    monkeypatch.setattr(archive, "MOST_TEXT_BYTES", 2_000)
    monkeypatch.setattr(archive, "MOST_FILE_BYTES", 10_000)
    unpacked = unpack(packed({"ccc": "C", "a": "A", "dddd": "D", "bb": "B", "huge": "x" * 10_001}))
    assert (list(unpacked.files), sorted(unpacked.unread)) == (["a", "bb"], ["ccc", "dddd"])
    assert unpacked.too_large == ["huge"]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (header("r/a.png", 2**32), "too_large"),
        (header("r/a", 2**28, type=tarfile.XHDTYPE) + bytes(2**16), "unreadable"),
        (header("r/a", 0, type=tarfile.XHDTYPE) * 5_000, "unreadable"),
        (tar({"a": "A"})[:-1024] + b"not a header" * 100, "unreadable"),
    ],
    ids=["huge file", "huge header", "endless headers", "damaged header"],
)
def test_what_a_header_claims_is_refused_before_it_is_inflated(content, code):
    with pytest.raises(FetchwellError) as caught:
        unpack(gzip.compress(content))
    assert caught.value.code == code


def test_a_damaged_archive_never_passes_for_a_smaller_one():
    chance = random.Random(0)
    whole = packed({f"{number}.txt": chance.randbytes(200).hex() for number in range(10)})
    for _ in range(200):
        at = chance.randrange(10, len(whole))
        damaged = whole[:at] + chance.choice([b"", bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]])
        with pytest.raises(FetchwellError):
            unpack(damaged)
