"""Two nights of a small shop, in the process that commands are forked from.

Patterns, schemas and locale data are made on first use, which would otherwise be a tenth of each short crawl.
"""

import logging
from contextlib import suppress
from datetime import UTC, datetime

from tests.support.nights import ORIGIN, Nights
from tests.support.shops import renamed
from webharvest.alerts.targets import Target
from webharvest.demo import Shop
from webharvest.errors import MissingExtra
from webharvest.store.database import Database
from webharvest.values.locale import Locale
from webharvest.values.relative import find_ago

shop = Shop(products=12)
pages = {path: shop.html(path) for path in shop.paths()}
examples = [example | {"page": f"{ORIGIN}/{example['page']}"} for example in shop.teaching()["examples"]]
logging.disable()
with Database("sqlite://") as database:
    Nights(database, examples).crawl(pages)
    Nights(database, examples).crawl({path: renamed(html) for path, html in pages.items()})
logging.disable(logging.NOTSET)

for text in ("Item 1", "第1页"):  # is tried in each language of its script
    find_ago(text, Locale(now=datetime.now(UTC)))

with suppress(MissingExtra):
    Target("json://127.0.0.1:9", "unused")  # Apprise takes a second to load its services
