"""Where alerts go. A target's URL is a secret, so it is known by its place in the site file."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from webharvest.errors import HarvestError, MissingExtra

_TALKATIVE = ("apprise", "urllib3", "requests_oauthlib")  # whose logs show hosts, paths and tokens


class Target:
    def __init__(self, url: str, name: str) -> None:
        try:
            import apprise
        except ImportError:
            raise MissingExtra("[[alerts]]", "alerts") from None
        self.name = name
        self._apprise = apprise.Apprise()
        with _silence():
            if not self._apprise.add(url.strip()):
                raise HarvestError(f"{name} is not an Apprise URL, such as mailto://…, slack://… or jsons://HOST/PATH.")

    @property
    def room(self) -> int:
        """Characters in a message, with some to spare for its title and for escapes."""
        return min(int(service.body_maxlen) for service in self._apprise) * 4 // 5

    def send(self, title: str, body: str, is_failure: bool = False) -> bool:
        with _silence():
            return bool(self._apprise.notify(body, title, "failure" if is_failure else "info", body_format="text"))


@contextmanager
def _silence() -> Iterator[None]:
    loggers = {logger: logger.level for logger in map(logging.getLogger, _TALKATIVE)}
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in loggers.items():
            logger.setLevel(level)
