"""Which of the places that pages lead to are asked for, and what is left out."""

from webharvest.crawling.frontier.admission import DOUBTED, Frontier

__all__ = ["DOUBTED", "Frontier"]
