"""The MCP server, and the set-up that tells agents about it."""
