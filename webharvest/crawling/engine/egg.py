"""Site files that came in an egg, as `scrapyd-deploy` sends them."""

import atexit
import os
import shutil
import sys
import tempfile
import zipfile

# Where a project folder's egg has them, and where the egg of webharvest's own checkout does.
_FOLDERS = ("settings/sites", "webharvest/settings/sites")


def sites_folder(egg: zipfile.ZipFile) -> zipfile.Path | None:
    return next((path for folder in _FOLDERS if (path := zipfile.Path(egg, f"{folder}/")).exists()), None)


def use_deployed_sites() -> None:
    """If scrapyd has put an egg on the path, make its site files the user's.

    They are unpacked, since each may name files beside it, such as a watch list.
    """
    for entry in sys.path:
        if entry.endswith(".egg") and zipfile.is_zipfile(entry):
            with zipfile.ZipFile(entry) as egg:
                if sites := sites_folder(egg):
                    target = tempfile.mkdtemp(prefix="webharvest-")
                    atexit.register(shutil.rmtree, target, ignore_errors=True)
                    egg.extractall(target, [name for name in egg.namelist() if "settings/" in name])
                    os.environ["WEBHARVEST_SITES"] = f"{target}/{sites.at}"
                    return
