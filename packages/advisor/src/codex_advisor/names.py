"""The names by which Codex, and so the rollout, knows the tool."""

NAME = "advisor"
TOOL = "advisor"
MODES = ("plan", "blocked", "completion")
VERDICTS = ("plan", "correction", "stop")  # in order of gravity

# How a result begins. Checkpoints and later reviews tell the two apart by these words.
ADVICE_HEADING = "Advisor review"
FAILURE_HEADING = "Advisor unavailable"
FOLLOW_UP = (
    "Give the user the verdict and the numbered findings in your next message, and say which you"
    " accept. Follow them unless the session's evidence refutes them."
)
STOP_FOLLOW_UP = (
    "Stop here. Give the user the verdict and the numbered findings, ask the user how to continue,"
    " and end your turn. Change nothing until the user has answered."
)
