"""Tries each model of a profile with one small request."""

from pydantic_ai.tools import ToolDefinition

from portfolio_optimiser._agents.exchange import Ask, opening
from portfolio_optimiser._agents.failures import RequestFailed
from portfolio_optimiser._agents.pricing import cost_of
from portfolio_optimiser._agents.profiles import ModelSetup, setups_for
from portfolio_optimiser._agents.trace import Trace
from portfolio_optimiser._agents.wrapper import Endpoint
from portfolio_optimiser._domain.base import Record
from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.home import Home
from portfolio_optimiser._domain.options import ModelChoice

MOST_OUTPUT_TOKENS = 256

_READY = ToolDefinition(
    name="ready",
    description="Say that you are ready.",
    parameters_json_schema={"type": "object", "properties": {}},
    strict=False,
)


class Probe(Record):
    role: str
    model: str
    ok: bool
    detail: str
    priced: bool
    """Whether a cap on money can be held."""


async def probe(choice: ModelChoice, home: Home) -> list[Probe]:
    """Roles that share a model share its request."""
    setups = setups_for(choice, home)
    tried = {setup: await _try(setup) for setup in dict.fromkeys(setups.values())}
    return [
        Probe(role=role, model=setup.name, ok=ok, detail=detail, priced=cost_of(setup, 1, 1) is not None)
        for role, setup in setups.items()
        for ok, detail in [tried[setup]]
    ]


async def _try(setup: ModelSetup) -> tuple[bool, str]:
    trace = Trace(None)
    small = setup.model_copy(update={"max_output_tokens": min(setup.max_output_tokens, MOST_OUTPUT_TOKENS)})
    try:
        endpoint = Endpoint.open(small, trace)
    except InputError as error:
        return False, f"{error.found} {error.fix}"
    task = "Call the tool `ready`." if setup.tools else "Answer with the word ready."
    ask = Ask("proposer", [opening("This is a connection test.", task)], [_READY] if setup.tools else [])
    try:
        response = await endpoint.send(ask, trace)
    except RequestFailed as failure:
        hint = " If it cannot call tools, set tools = false." if setup.tools and failure.about_the_request else ""
        return False, f"{failure}{hint}"
    finally:
        await endpoint.connection.close()
    if setup.tools and not response.tool_calls:
        return True, "It answers, but called no tool. Without tools it works from the evidence pack alone."
    return True, "It answers and calls tools." if setup.tools else "It answers."
