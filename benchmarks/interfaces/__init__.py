"""Times each feature through the library, the CLI, MCP and HTTP."""
