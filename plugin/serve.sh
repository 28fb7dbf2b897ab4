# Starts the MCP server. Claude Code may run a copy of this folder, away from the package that it came in.
main=${2:-$(dirname "$0")/../dist/cli/main.js}
[ -f "$main" ] && exec "${1:-node}" "$main" mcp
exec slipway mcp
