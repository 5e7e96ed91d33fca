"""What must be said beside a total, wherever it is shown."""

from decimal import Decimal

from portfolio_optimiser._domain.portfolio import Ledger
from portfolio_optimiser._domain.result import Result, Total, Totals
from portfolio_optimiser._domain.text import shorten
from portfolio_optimiser._reports.wording import Words, rounded


def of_run(result: Result, say: Words) -> list[str]:
    """Of what was not examined, only the first: that is how much had no price to be compared with."""
    currency = result.baseline.currency
    gaps = [say("first_gap", gap=shorten(say.text(gap), 500)) for gap in result.not_examined[:1]]
    said = _high_rates(result.totals.validated, currency, say), _other_way(result.totals, currency, say), *gaps
    return list(filter(None, said))


def of_ledger(ledger: Ledger, say: Words) -> list[str]:
    """An approved rate has still to be negotiated. A realised one has been."""
    rates = [cut.saving for cut in ledger.cuts if cut.category == "price" and cut.standing in ("validated", "approved")]
    if not rates:
        return []
    share = ledger.found.model_copy(update={"mean": sum(saving.mean for saving in rates)})
    amount = found(ledger) if share.mean == ledger.found.mean else rounded(share).mean
    return [f"{say('found_prices', amount=say.money(amount, ledger.currency))} {say('price_is_a_point')}"]


def found(ledger: Ledger) -> Decimal:
    """Rounded like any uncertain amount, but never to less than the approved part of it."""
    exact = ledger.found.mean
    return exact if exact == ledger.approved else max(rounded(ledger.found).mean, ledger.approved)


def validated_as(total: Total) -> str:
    """The message that counts validated findings. A rate to negotiate, or a possible loss, leaves something open."""
    if total.by_category.keys() == {"price"}:
        return "findings_rates"
    return "findings_checked" if "price" in total.by_category or total.saving.p10 < 0 else "findings_validated"


def _high_rates(total: Total, currency: str, say: Words) -> str:
    rates = total.by_category.get("price")
    if rates is None:
        return ""
    said = (
        say("all_prices") if len(total.by_category) == 1 else say("part_prices", amount=say.expected(rates, currency))
    )
    return f"{said} {say('below_zero')}" if rates.p10 < 0 else said


def _other_way(totals: Totals, currency: str, say: Words) -> str:
    amounts = {"understated": totals.understated, "low_rates": round(totals.low_rates, 2 - totals.low_rates.adjusted())}
    parts = [say(key, amount=say.money(amount, currency)) for key, amount in amounts.items() if amount]
    return say("other_way", amounts=say("and").join(parts)) if parts else ""
