"""One request to a model and its reply, in the terms that the wrapper hashes, bounds and keeps."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pydantic import ConfigDict
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    UserPromptPart,
)
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from portfolio_optimiser._agents.profiles import Role
from portfolio_optimiser._domain.base import Record
from portfolio_optimiser._domain.budget import Usage
from portfolio_optimiser._domain.text import shorten

MOST_CALLS_KEPT = 12
LONGEST_UNUSABLE = 600
FRAMING_TOKENS = 1000
"""For what a provider adds unseen: its chat template and its instructions on tools and schemas."""


@dataclass(frozen=True)
class Ask:
    role: Role
    messages: Sequence[ModelMessage]
    tools: Sequence[ToolDefinition] = ()
    output: OutputObjectDefinition | None = None
    known_as: str = ""
    """Stands for the content in the journal, where a later version's wording must not cost a reviewed plan."""

    @cached_property
    def content(self) -> str:
        """All that is sent, and nothing that differs between attempts, such as the time."""
        tools = [(tool.name, tool.description, tool.parameters_json_schema) for tool in self.tools]
        output = self.output.json_schema if self.output else None
        return json.dumps([list(map(parts_of, self.messages)), tools, output], ensure_ascii=False)

    @property
    def most_input_tokens(self) -> int:
        """No token is shorter than a byte."""
        return len(self.content.encode(errors="replace")) + FRAMING_TOKENS


class Reply(Record):
    """As the journal keeps it."""

    # Looking for docstrings would parse the library's source once for each of its classes, which takes seconds.
    model_config = ConfigDict(use_attribute_docstrings=False)

    response: ModelResponse
    usage: Usage
    output_limit: int = 0
    """What the request allowed; zero in a reply that an earlier version kept."""
    reported: bool = False
    """Whether the usage is the server's own, and not the reservation."""

    @property
    def text(self) -> str:
        return self.response.text or ""

    @property
    def calls(self) -> list[ToolCallPart]:
        return self.response.tool_calls

    @property
    def cut_off(self) -> bool:
        return self.response.finish_reason == "length"

    @property
    def empty(self) -> bool:
        return not self.text.strip() and not self.calls

    @property
    def refusal(self) -> str:
        """Why the model, or its provider's filter, would not answer; empty if it did."""
        said = (self.response.provider_details or {}).get("refusal")
        return str(said or "no reason given") if said or self.response.finish_reason == "content_filter" else ""

    def for_history(self, calls: bool = True) -> ModelResponse:
        """With no more calls than can be answered, and none whose id repeats."""
        kept = {call.tool_call_id: call for call in self.calls[: MOST_CALLS_KEPT if calls else 0]}
        parts = [p for p in self.response.parts if not isinstance(p, ToolCallPart) or kept.get(p.tool_call_id) is p]
        return replace(self.response, parts=parts)


def opening(instructions: str, task: str) -> ModelRequest:
    """The instructions never vary, so a provider's prompt cache can hold them."""
    return ModelRequest(parts=[SystemPromptPart(instructions), UserPromptPart(task)])


def follow_up(unusable: Reply, words: str) -> list[ModelMessage]:
    """The start of the reply stays: the model must see what is meant, and some servers insist that roles alternate."""
    said = shorten(unusable.text, LONGEST_UNUSABLE) or "…"
    return [ModelResponse(parts=[TextPart(said)]), ModelRequest(parts=[UserPromptPart(words)])]


def parts_of(message: ModelMessage) -> list[dict[str, Any]]:
    fields = ("part_kind", "tool_name", "tool_call_id", "args", "content", "signature")
    return [{name: value for name in fields if (value := getattr(part, name, None))} for part in message.parts]
