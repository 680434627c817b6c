"""What a run has to tell its user, gathered as it goes."""

import logging
from dataclasses import dataclass, field

logger = logging.getLogger(__name__)


@dataclass
class Notes:
    warnings: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    breaks: dict[str, str] = field(default_factory=dict)
    """By table, what broke and could not be repaired. The run goes on, and fails at its end."""
    broken: dict[str, str] = field(default_factory=dict)
    """By template, why its pages are withheld. Later pages are too few to be judged afresh."""

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            logger.warning("%s", message)

    def repaired(self, message: str) -> None:
        self.repairs.append(message)
        logger.warning("%s", message)
