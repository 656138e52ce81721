"""The tools that the model is offered."""

from .checkpoints import tools as checkpoints
from .knowledge import tools as knowledge

TOOLS = [*checkpoints.TOOLS, *knowledge.TOOLS]
