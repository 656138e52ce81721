"""The project in a few lines."""

from __future__ import annotations

from ...queries import summaries
from ...queries.risk import counted
from ..wording import listed, paragraph

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...queries.graph import Data, Graph

_SHOWN = 8


def briefing(graph: Graph) -> str:
    found = summaries.briefing(graph, _SHOWN)
    if not found["files"]:
        return ""
    regions, touched = found["subsystems"], found["touched"]
    labels = [f"{region['label']} ({region['files']:,})" for region in regions]
    branch = found["branch"] and found["branch"]["name"]
    size = counted(found["files"], "source file")
    return paragraph(
        [
            f"Background on {found['project']}, {size} outside tests.",
            listed("Subsystems (files)", labels, regions.total),
            listed("Hotspots (files that depend on it)", _files(found["hotspots"])),
            listed(
                f"Touched on {branch} (files that depend on it)", _files(touched), touched.total
            ),
        ]
    )


def _files(records: list[Data]) -> list[str]:
    return [f"{record['path']} ({record['dependentFiles']:,})" for record in records]
