"""The executor's session as text: find the rollout, index it, then read only what fits."""
