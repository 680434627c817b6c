import pytest

from webharvest.errors import HarvestError
from webharvest.sitefile import load_site
from webharvest.spiderloader import SiteLoader


@pytest.mark.parametrize("load", [load_site, SiteLoader({}).load])
def test_a_file_with_a_wrong_ending_is_named(tmp_path, monkeypatch, load):
    monkeypatch.setenv("WEBHARVEST_SITES", str(tmp_path))
    (tmp_path / "notes.toml.txt").touch()
    with pytest.raises(HarvestError, match=r"There is notes\.toml\.txt: rename it to notes\.toml"):
        load("notes")
