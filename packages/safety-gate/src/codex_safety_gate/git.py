"""Questions to git. None of them changes a repository."""

from ._hookline.core.git import ask

__all__ = ["ask"]
