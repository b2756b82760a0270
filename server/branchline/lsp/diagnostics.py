"""Syntax errors and warnings of open PL/I documents. Python has other servers for that."""

from __future__ import annotations

from lsprotocol import types

from branchline.lsp.buffers import Buffer
from branchline.lsp.server import Server

_MOST = 200


def register(server: Server) -> None:
    reported: set[str] = set()

    def publish(buffer: Buffer) -> None:
        if not (server.settings.diagnostics and buffer.language and buffer.language.reports_syntax_errors):
            withdraw(buffer)
            return
        reported.add(buffer.uri)
        found = {
            types.DiagnosticSeverity.Error: buffer.parsed.errors,
            types.DiagnosticSeverity.Warning: buffer.document.warnings(),
        }
        diagnostics = [
            types.Diagnostic(buffer.range(each.span), each.message, severity, source="branchline")
            for severity in found
            for each in found[severity][:_MOST]
        ]
        server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(buffer.uri, diagnostics, buffer.version)
        )

    def withdraw(buffer: Buffer) -> None:
        if buffer.uri in reported:
            reported.remove(buffer.uri)
            server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(buffer.uri, []))

    server.project.on_read.append(publish)
    server.project.on_close.append(withdraw)
