"""A new project folder, in which `scrapy crawl`, scrapyd and `scrapyd-deploy` work."""

from pathlib import Path

from scrapy.utils.conf import closest_scrapy_cfg

from webharvest.sitefile.catalog import sites_of

_SCRAPY_CFG = """\
[settings]
default = webharvest.settings

# Where `scrapyd-deploy` sends this folder's site files.
[deploy]
url = http://127.0.0.1:6800/
project = sites
"""

_SETUP_PY = '''\
"""`scrapyd-deploy` runs this to pack settings/, and any Python packages here, into an egg."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_packages, setup

config = ConfigParser()
config.read("scrapy.cfg")

setup(
    name="sites",
    version="1.0",
    packages=find_packages(),
    data_files=[(str(path.parent), [str(path)]) for path in Path("settings").rglob("*") if path.is_file()],
    entry_points={"scrapy": [f"settings = {config['settings']['default']}"]},
)
'''

_SITE_FILE = """\
# This file makes a spider of its name: `scrapy crawl example`. Copy it for each site. Only start_urls is required.
start_urls = ["{url}"]

# Regular expressions on URLs: follow only links that match `allow`, and none that match `deny`.
# allow = ["/catalogue/"]
# deny = ["/cart", "/login"]

# A watch list in place of a crawl: the start URLs and those in a file beside this one, a URL a line.
# follow = false
# urls_file = "watch.txt"

# Under `webharvest serve`, crawl each night at 03:00.
# schedule = "0 3 * * *"

# With no example, the tables and their columns are discovered. To choose them, show one record as its page shows it.
# [[examples]]
# page = "catalogue/a-light-in-the-attic_1000/index.html"
# table = "books"
# [examples.fields]
# title = "A Light in the Attic"
# price = "£51.77"

# Sent to this site only. ${{NAME}} is read from the environment, which is where secrets belong.
# [headers]
# Authorization = "Bearer ${{SHOP_TOKEN}}"

# Any Scrapy or WEBHARVEST_* setting.
# [settings]
# DOWNLOAD_DELAY = 2
"""

_GITIGNORE = "*.db\n*.db-*\n*.egg-info/\n/build/\n/dbs/\n/eggs/\n/logs/\n"


def create_project(folder: Path, start_url: str) -> list[Path]:
    """Returns the files written. None that exists is touched."""
    sites = sites_of(folder)
    files = {folder / "scrapy.cfg": _SCRAPY_CFG, folder / "setup.py": _SETUP_PY, folder / ".gitignore": _GITIGNORE}
    if not any(sites.glob("*.toml")):
        files[sites / "example.toml"] = _SITE_FILE.format(url=start_url.replace("\\", "%5C").replace('"', "%22"))
    sites.mkdir(parents=True, exist_ok=True)
    missing = [path for path in files if not path.exists()]
    for path in missing:
        path.write_text(files[path], encoding="utf-8")
    return missing


def ensure_scrapy_cfg() -> None:
    """Make `scrapy crawl` work in the current folder, unless that is in a project already."""
    if not closest_scrapy_cfg():
        Path("scrapy.cfg").write_text(_SCRAPY_CFG, encoding="utf-8")
