from benchmarks.learning import ROUNDS, invent, simulate
from portfolio_optimiser._domain.home import Home


def test_ten_rounds_of_verdicts_improve_ranking_and_estimates_on_unseen_projects(home):
    (control_share, control_error), (share, error) = simulate(invent(ROUNDS + 10, Home(home)), 20, [ROUNDS])
    assert share > control_share + 0.05
    assert error < control_error * 0.85
