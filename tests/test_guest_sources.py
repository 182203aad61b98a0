import site
import sys

import pytest

from wavecast import guest_sources
from wavecast.guest_sources import check_findable, source_digest

TREE = {
    "nets/__init__.py": "",
    "nets/deep/net.py": "import torch, helper\nfrom . import blocks\nfrom ..common import name\n"
    "try:\n    import optional\nexcept ImportError:\n    pass\n"
    "def later():\n    from library.layers import Layer\nraise SystemExit",
    "nets/deep/blocks.py": "import nets.deep.net",
    "nets/deep/unused.py": "",
    "nets/common.py": "name = 1",
    "helper.py": "if TYPE_CHECKING:\n    import unrelated",
    "unrelated.py": "",
    "site/library/__init__.py": "import other_library",
    "site/library/anything.py": "",
    "site/other_library.py": "",
}
UNREACHED = {"nets/deep/unused.py", "unrelated.py", "site/other_library.py"}


@pytest.fixture
def digest_in(tmp_path, monkeypatch):
    def digest(folder, edited=None):
        for name, text in TREE.items():
            (file := tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text + "\nedited = True" * (name == edited))
        installed = str(tmp_path / folder / "site")
        monkeypatch.chdir(tmp_path / folder)
        monkeypatch.setattr(sys, "path", [installed, *sys.path])
        monkeypatch.setattr(site, "getsitepackages", lambda: [installed])
        return source_digest("nets.deep.net")

    return digest


@pytest.mark.parametrize("name", TREE)
def test_a_digest_changes_with_the_imported_files_alone(digest_in, name):
    assert (digest_in("here") == digest_in("there", name)) == (name in UNREACHED)
    assert "nets" not in sys.modules


def test_a_local_file_counts_even_with_a_standard_modules_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    digests = set()
    for text in ("a = 1", "a = 2"):
        (tmp_path / "code.py").write_text(text)
        digests.add(source_digest("code"))
    assert len(digests) == 2


def test_the_parts_of_wavecast_that_a_guest_imports_count(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.py").write_text("from wavecast.models.spectral import anything")
    read = []
    monkeypatch.setattr(guest_sources, "_file_digest", lambda file: read.append(file.name) or "")
    source_digest("net")
    assert "spectral.py" in read and "wavelet.py" not in read


def test_a_missing_or_broken_module_is_refused(digest_in, tmp_path):
    digest_in("here")
    check_findable("torch.nn")
    with pytest.raises(ValueError, match="no module nets.shallow. Put nets/shallow.py in"):
        check_findable("nets.shallow")
    (tmp_path / "here/helper.py").write_text("\ndef broken(:")
    with pytest.raises(ValueError, match="Line 2 of .*helper.py is not Python"):
        check_findable("nets.deep.net")
