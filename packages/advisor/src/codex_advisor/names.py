"""The names by which Codex, and so the rollout, knows the tool."""

NAME = "advisor"
TOOL = "advisor"
MODES = ("plan", "blocked", "completion")

# How a result begins. Checkpoints and later reviews tell the two apart by these words.
ADVICE_HEADING = "Advisor review"
FAILURE_HEADING = "Advisor unavailable"
FOLLOW_UP = (
    "Give the user the verdict and the numbered findings in your next message, and say which you"
    " accept. Follow them unless the session's evidence refutes them."
)
