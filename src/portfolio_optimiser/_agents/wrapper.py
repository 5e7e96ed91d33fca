"""The one way to a model: look in the journal, reserve, send, keep, settle."""

import asyncio
from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal

from pydantic import ValidationError
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import ModelRequestParameters

from portfolio_optimiser._agents.exchange import Ask, Reply, parts_of
from portfolio_optimiser._agents.failures import RequestFailed, explain, words_of
from portfolio_optimiser._agents.pacing import Pace
from portfolio_optimiser._agents.pricing import cost_of
from portfolio_optimiser._agents.profiles import ModelSetup, Role
from portfolio_optimiser._agents.providers import Connection, connect
from portfolio_optimiser._agents.trace import Trace
from portfolio_optimiser._domain.base import digest
from portfolio_optimiser._domain.budget import Journal, Meter, Turn, Usage
from portfolio_optimiser._domain.errors import InputError

BACKOFF = (1.0, 4.0)
"""Seconds before each further try, where the provider names none."""
LONGEST_WAIT = 120.0
"""A provider that asks for more has the run stop instead; it can be resumed."""
MOST_FAILURES_IN_A_ROW = 3
MOST_REPORTED_TOKENS = 10**9


@dataclass
class Endpoint:
    """One model, and how it has been answering."""

    setup: ModelSetup
    connection: Connection
    pace: Pace
    failures_in_a_row: int = 0
    down: RequestFailed | None = None

    @classmethod
    def open(cls, setup: ModelSetup, trace: Trace) -> "Endpoint":
        return cls(setup, connect(setup, trace.secrets), Pace(setup.requests_per_minute))

    async def send(self, ask: Ask, trace: Trace) -> ModelResponse:
        model = self.connection.model
        native = model.profile.get("supports_json_schema_output", False)
        parameters = ModelRequestParameters(
            function_tools=list(ask.tools),
            output_mode="text" if ask.output is None else "native" if native else "prompted",
            output_object=ask.output,
        )
        try:
            async with asyncio.timeout(self.setup.timeout):
                return await model_request(
                    model,
                    ask.messages,
                    model_settings={"max_tokens": self.setup.max_output_tokens},
                    model_request_parameters=parameters,
                    instrument=False,
                )
        except Exception as error:  # SDKs and credential libraries share no base class, and a reply can be anything
            raise explain(error, self.setup.name, trace.redact(words_of(error))) from None

    def usage(self, input_tokens: int, output_tokens: int) -> Usage:
        cost = cost_of(self.setup, input_tokens, output_tokens) or Decimal(0)
        return Usage(requests=1, input_tokens=input_tokens, output_tokens=output_tokens, cost=cost)


class Wrapper:
    def __init__(self, setups: dict[Role, ModelSetup], meter: Meter, journal: Journal, trace: Trace) -> None:
        self.setups, self.trace = setups, trace
        self.by_role: dict[str, Usage] = defaultdict(Usage)
        self.by_approach: dict[str, Usage] = defaultdict(Usage)
        self._meter, self._journal = meter, journal
        self._endpoints = {setup: Endpoint.open(setup, trace) for setup in dict.fromkeys(setups.values())}
        self._turns: Counter[str] = Counter()

    async def close(self) -> None:
        for endpoint in self._endpoints.values():
            await endpoint.connection.close()

    async def request(self, approach: str, ask: Ask) -> Reply:
        """Raises `RequestFailed` or `BudgetExhausted`.

        An approach makes one request at a time, so its turns have the same numbers however approaches interleave.
        """
        endpoint = self._endpoints[self.setups[ask.role]]
        request_hash = digest(endpoint.setup.name, ask.known_as or ask.content)
        turn = Turn(approach=approach, number=self._turns[approach], request_hash=request_hash)
        self._turns[approach] += 1
        if (reply := self._recall(turn)) is not None:
            self._count(turn, ask, reply.usage)
            self.trace.record("replay", approach, role=ask.role, turn=turn.number)
            return reply
        about = {"role": ask.role, "turn": turn.number, "model": endpoint.setup.name}
        tools = [tool.name for tool in ask.tools]
        self.trace.record("prompt", approach, **about, parts=parts_of(ask.messages[-1]), tools=tools)
        backoff = list(BACKOFF)
        while True:
            try:
                reply = await self._once(endpoint, turn, ask)
            except RequestFailed as failure:
                self.trace.record("failure", approach, **about, reason=str(failure))
                if failure.passing and backoff and not endpoint.down and (failure.wait or 0) <= LONGEST_WAIT:
                    usual = backoff.pop(0)
                    endpoint.pace.hold(usual if failure.wait is None else failure.wait)
                    continue
                endpoint.failures_in_a_row += failure.passing
                too_long = (failure.wait or 0) > LONGEST_WAIT
                if failure.fatal or too_long or endpoint.failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
                    endpoint.down = failure
                raise
            endpoint.failures_in_a_row = 0
            said = {"parts": parts_of(reply.response), "finish": reply.response.finish_reason}
            self.trace.record("reply", approach, **about, **said, usage=reply.usage)
            return reply

    def _recall(self, turn: Turn) -> Reply | None:
        if (kept := self._journal.recall(turn)) is None:
            return None
        try:
            return Reply.model_validate_json(kept)
        except ValidationError as error:
            found = f"the journalled reply {turn.number} of approach {turn.approach} cannot be read."
            raise InputError("The run's journal", found, "Start a new run.") from error

    async def _once(self, endpoint: Endpoint, turn: Turn, ask: Ask) -> Reply:
        most = endpoint.usage(ask.most_input_tokens, endpoint.setup.max_output_tokens)
        reservation = await self._meter.reserve(most)
        used: Usage | None = Usage()
        try:
            await endpoint.pace.wait()
            if endpoint.down:
                raise endpoint.down
            used = None
            try:
                response = await endpoint.send(ask, self.trace)
            except RequestFailed as failure:
                used = None if failure.billed else Usage(requests=1)
                raise
            counts = response.usage.input_tokens, response.usage.output_tokens
            if counts[0] > 0 and all(0 <= count <= MOST_REPORTED_TOKENS for count in counts):
                used = endpoint.usage(*counts)
            kept = self._as_kept(response, used or most, endpoint)
            # Kept before it is settled: a crash between the two costs a reservation, and never a second request.
            self._journal.keep(turn, kept)
            return Reply.model_validate_json(kept)
        finally:
            self._meter.settle(reservation, used)
            self._count(turn, ask, used or most)

    def _as_kept(self, response: ModelResponse, usage: Usage, endpoint: Endpoint) -> str:
        """The run goes on from this text and not from the response, just as a resumed run will."""
        try:
            return self.trace.redact(Reply(response=response, usage=usage).model_dump_json())
        except ValueError as error:
            raise explain(error, endpoint.setup.name, "it is not valid text") from None

    def _count(self, turn: Turn, ask: Ask, usage: Usage) -> None:
        self.by_role[ask.role] += usage
        self.by_approach[turn.approach] += usage
