"""One list of code actions, made of each feature's."""

from __future__ import annotations

from lsprotocol import types

from branchline.lsp.server import Server


def register(server: Server) -> None:
    kinds = [types.CodeActionKind.Refactor, types.CodeActionKind.QuickFix]

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(kinds, resolve_provider=True))
    async def actions(params: types.CodeActionParams) -> list[types.CodeAction | types.Command]:
        buffer = server.buffer(params.text_document.uri)
        if buffer is None:
            return []
        only = tuple(f"{_name(kind)}." for kind in params.context.only or ()) or ("",)
        offered = [action for source in server.action_sources for action in source(buffer, params)]
        offered = [action for action in offered if f"{_name(action.kind)}.".startswith(only)]
        if "edit" not in (server.supports("text_document.code_action.resolve_support.properties") or ()):
            offered = [
                action for action in [await resolve(a) for a in offered] if action.edit or action.command
            ]
        # A bare command works in every client; some misread an action that holds nothing else.
        return [action.command if action.command and not action.edit else action for action in offered]

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: types.CodeAction) -> types.CodeAction:
        feature = action.data.get("feature") if isinstance(action.data, dict) else None
        if action.edit or feature not in server.action_resolvers:
            return action
        return await server.action_resolvers[feature](action)


def _name(kind: object) -> object:
    return getattr(kind, "value", kind)
