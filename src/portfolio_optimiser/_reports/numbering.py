"""The order that the report and the workbook share, so that "finding 7" means the same in both."""

from portfolio_optimiser._domain.finding import Finding
from portfolio_optimiser._domain.result import Result


def in_order(result: Result) -> list[Finding]:
    """As ranked, with the counted findings ahead of their alternatives."""
    return sorted(result.findings, key=lambda finding: not finding.counted)


def numbers_of(result: Result) -> dict[str, int]:
    return {finding.id: number for number, finding in enumerate(in_order(result), 1)}
