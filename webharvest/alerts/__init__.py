"""Word of a run to those who asked for it: by e-mail, chat or webhook, through Apprise."""

from webharvest.alerts.alerter import Alerter

__all__ = ["Alerter"]
