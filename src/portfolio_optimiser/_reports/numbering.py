"""The numbers that the report, the workbook and the app share, so that "finding 7" means the same in each."""

from portfolio_optimiser._domain.result import Result


def numbers_of(result: Result) -> dict[str, int]:
    return {finding.id: number for number, finding in enumerate(result.findings, 1)}
