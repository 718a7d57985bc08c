//! Desktop operations as MCP tools.
