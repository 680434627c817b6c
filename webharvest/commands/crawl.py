"""`scrapy crawl`, with an exit status that tells whether the crawl went well."""

import sys
from argparse import Namespace

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from webharvest.crawling.engine import internals, outcome
from webharvest.crawling.engine.garbage import collect_seldom
from webharvest.errors import HarvestError


class Command(crawl.Command):
    def run(self, args: list[str], opts: Namespace) -> None:
        if len(args) != 1:
            raise UsageError("name one spider")
        assert self.crawler_process
        collect_seldom()
        try:
            crawler = internals.crawler_for(self, args[0])
        except HarvestError as error:
            sys.exit(str(error))
        self.exitcode = outcome.run(self.crawler_process, {crawler: opts.spargs})
