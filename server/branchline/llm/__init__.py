"""Asking an OpenAI-compatible endpoint that the user named."""

from branchline.llm.answers import ChatAnswer
from branchline.llm.chat import Chat, Message
from branchline.llm.endpoint import Endpoint
from branchline.llm.errors import CancelledError, NoAnswerError, RequestCapError

__all__ = ["CancelledError", "Chat", "ChatAnswer", "Endpoint", "Message", "NoAnswerError", "RequestCapError"]
