"""The requests of the coverage panel. `client-vscode/src/protocol.ts` states the same types."""
