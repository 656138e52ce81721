"""Questions to the graph: plain functions that take a `Graph` and return data for JSON.

Hooks import these modules, so they load little more than sqlite3. Keys follow Ix's answers.
"""
