from datetime import date

from tests.prices.tenders import bid, book_of, tabulation
from tests.samples import schedule


def test_a_short_history_gives_no_weight_to_rates_far_beyond_any_that_it_holds(tmp_path):
    offered = schedule(*bid(w3=1.6))
    prices = book_of(tmp_path, tabulation(30)).for_job(offered, date(2025, 1, 1)).of_line(offered.lines[3])
    at = dict(zip(prices.spread.probabilities, prices.spread.values, strict=True))
    own = float(offered.lines[3].unit_cost)
    assert prices.calibrated
    assert own / 4 < at[0.02] < at[0.98] < 2 * own
