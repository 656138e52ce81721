"""The MCP server over standard input and output, which is also the `mcp_tool` transport."""
