"""One list of code actions, made of each feature's offers, in the richest form that the client takes."""

from __future__ import annotations

import uuid

from lsprotocol import types

from branchline.lsp.server import Offer, Server

_REMEMBERED = 64


def register(server: Server) -> None:
    kinds = [types.CodeActionKind.Refactor, types.CodeActionKind.QuickFix]
    unresolved: dict[str, Offer] = {}

    def resolves(part: str) -> bool:
        return part in (server.supports("text_document.code_action.resolve_support.properties") or ())

    def can_run(offer: Offer) -> bool:
        return not offer.edits or bool(server.supports("workspace.apply_edit"))

    def resolves_to_edit(offer: Offer) -> bool:
        return bool(offer.resolve) and resolves("edit") and (offer.quick or not can_run(offer))

    async def in_clients_form(offer: Offer) -> types.CodeAction | types.Command | None:
        """A listed action never holds a command: some clients would mistake it for a bare one."""
        literals = server.supports("text_document.code_action.code_action_literal_support")
        action = types.CodeAction(offer.command.title, offer.kind)
        if literals and (resolves_to_edit(offer) or (can_run(offer) and resolves("command"))):
            action.data = {"offer": str(uuid.uuid4()), "command": offer.command.command}
            unresolved[action.data["offer"]] = offer
            if len(unresolved) > _REMEMBERED:
                del unresolved[next(iter(unresolved))]
            return action
        if can_run(offer):
            return offer.command
        if literals and offer.resolve and offer.quick and (resolved := await offer.resolve(False)):
            action.edit = resolved[0]
            return action
        return None

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(kinds, resolve_provider=True))
    async def actions(params: types.CodeActionParams) -> list[types.CodeAction | types.Command]:
        buffer = server.buffer(params.text_document.uri)
        if buffer is None:
            return []
        only = tuple(f"{getattr(kind, 'value', kind)}." for kind in params.context.only or ()) or ("",)
        offers = [offer for source in server.offer_sources for offer in source(buffer, params)]
        offers.sort(key=lambda offer: offer.kind != types.CodeActionKind.QuickFix)
        listed = [await in_clients_form(each) for each in offers if f"{each.kind.value}.".startswith(only)]
        return list(filter(None, listed))

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: types.CodeAction) -> types.CodeAction:
        offer = unresolved.get(str(action.data.get("offer"))) if isinstance(action.data, dict) else None
        if offer and not resolves_to_edit(offer):
            action.command = offer.command
        elif offer and offer.resolve and (resolved := await offer.resolve(True)):
            action.edit, action.command = resolved[0], resolved[1] if resolves("command") else None
        return action
