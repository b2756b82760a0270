"""Starts the index, and tells the project of changed documents, files, folders and settings."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Any

from lsprotocol import types

from branchline.lsp.buffers import Buffer, path_of, spellings
from branchline.lsp.indexer import Indexer
from branchline.lsp.progress import progress_bar
from branchline.lsp.server import Server


def register(server: Server) -> None:
    project = server.project
    indexer = Indexer(project, lambda: progress_bar(server, "Indexing"))
    server.on_exit.append(indexer.save)
    tasks: list[asyncio.Task[None]] = []  # the loop itself keeps no task alive
    watched: set[str] = set()

    def folders() -> list[Path]:
        uris = [folder.uri for folder in server.workspace.folders.values()]
        return list(dict.fromkeys(filter(None, map(path_of, uris))))

    def watch(name: str, pattern: types.GlobPattern) -> None:
        if name not in watched and server.supports("workspace.did_change_watched_files.dynamic_registration"):
            watched.add(name)
            options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(pattern)])
            registration = types.Registration(name, types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(types.RegistrationParams([registration]))

    def watch_include_folders() -> None:
        for folder in map(Path, project.index.members.folders):
            if not project.holds(folder):
                watch(str(folder), types.RelativePattern(folder.as_uri(), "*"))

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        root = path_of(server.workspace.root_uri or "")
        project.configure(
            folders() or ([root] if root else []), _section(server.initialization_options) or {}
        )
        tasks.append(asyncio.create_task(indexer.run()))
        watch("files", "**/*")  # a deleted folder is one event, and host members have no suffix
        if server.supports("workspace.did_change_watched_files.relative_pattern_support"):
            project.on_change.append(watch_include_folders)

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def settings_changed(params: types.DidChangeConfigurationParams) -> None:
        project.configure(values=_section(params.settings))

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(_: types.DidChangeWorkspaceFoldersParams) -> None:
        project.configure(folders())

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
        project.touched([path for change in params.changes for path in spellings(change.uri)])

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        project.open(Buffer(params.text_document, server.position_encoding))

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def edited(params: types.DidChangeTextDocumentParams) -> None:
        if buffer := project.buffer(params.text_document.uri):
            for change in params.content_changes:
                buffer.apply(change)
            buffer.version = params.text_document.version
            project.edited(buffer)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        if buffer := project.buffer(params.text_document.uri):
            buffer.saved_texts = [buffer.text]
            project.edited(buffer)
        project.touched(spellings(params.text_document.uri))

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        project.close(params.text_document.uri)


def _section(values: Any) -> dict[str, Any] | None:
    """Clients send the settings bare or under `branchline`; an empty Lua table arrives as a list."""
    if not isinstance(values, dict) or not values:
        return None
    section = values.get("branchline", values)
    return section if isinstance(section, dict) else {}
