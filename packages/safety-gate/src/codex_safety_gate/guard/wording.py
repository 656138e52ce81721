"""What the model and the user are told of a denial."""

from __future__ import annotations

from ..policy.catalog import RULES
from ..policy.setting import Finding
from ..rules.layers import BUILT_IN


def explain(finding: Finding, project_root: str) -> list[str]:
    """The harm, the reason that a rules file gives, and the safe way."""
    rule, entry = RULES[finding.rule], finding.entry
    if finding.rule == "commit-gate":
        return [finding.subject]
    lines = [f"This would {rule.harm}: {finding.subject}"]
    if entry and entry.source != BUILT_IN:
        reason = f" {entry.reason}" if entry.reason else ""
        lines.append(f"`{entry.value}` is listed in {entry.source}.{reason}")
        if entry.decision:
            lines.append(_decision(project_root, entry.decision))
    lines.append(f"{rule.advice}. For example: {rule.safe}")
    return lines


def _decision(project_root: str, decision_id: str) -> str:
    from ..knowledge.decisions import quote

    words = quote(project_root, decision_id)
    return f"Decision {decision_id}: {words}" if words else f"It cites decision {decision_id}."


def lasting_exception(rule: str) -> str:
    return f"To allow it in this project from now on: safety-gate allow {rule} --here"
