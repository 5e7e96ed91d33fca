"""The search for the cheapest tree. Each row in doubt may be a line, a sum, a copy, tax or an aside, at a cost.

A cost is about the logarithm of the odds against. A line must pay for its figure, which a sum gets from its parts,
so arithmetic outweighs looks. The rows are taken in order, and only the cheapest trees so far are carried on.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from math import log
from typing import NamedTuple

from portfolio_optimiser._schedules.cues import Cues
from portfolio_optimiser._schedules.nodes import EXACT, Node, NodeKind, Reckoning, Tally, closed, floor, line_tally
from portfolio_optimiser._schedules.numbers import rounding
from portfolio_optimiser._schedules.shares import Share, share_of, tax_cost
from portfolio_optimiser._schedules.steps import Step, surprise
from portfolio_optimiser._schedules.words import TAX_RATES

PLAINLY_A_SUM = 4
"""A lean from which the row's looks alone make it a sum."""
WRONG_SUM = 4
WEAK_WRONG_SUM = 2
"""More for one that has a unit or a quantity, and for one over a single line."""
ODD_START = 1.5
"""For a sum that starts where no heading or other sum does."""
RANGE_SLIP = 0.25
"""More for taking such a sum to have missed the first lines of its section."""
ONE_PART = 4
"""For a sum of a single line, unless the row and its place say so."""
SUMS_LIKE_LINES = 2
"""Paid once, by a tree in which sums look like lines."""
SUM_ABOVE = 0.25
COPY_IN_COMPANY, LONE_COPY = 0.75, 4.5
CLAIM_BROKEN = 4
"""For a "Total" that only repeats a part of the whole."""
UNSEEN_TAX = 3
ASIDE, SUM_ASIDE, FORMULA_ASIDE = 1, 3, 5.5
ASIDE_TAKEN_IN = 3
"""For each figure that is left outside the total, though a later sum adds it."""
SETTLEMENT_AS_LINE = 5
SPLIT = 2
"""For the first of some figures that break the total down in another way."""
NO_TOTAL = 3
"""For a tree in which no sum covers all the lines."""

WIDEST, NARROWEST, WORK = 30, 2, 12_000
"""How many trees are carried on: `WORK` shared among the steps, so that the time grows only with their number."""
HOPELESS = 15
FARTHEST_BACK = 300


class Tree(NamedTuple):
    cost: float
    top: Node
    settled: int = 0
    """A bit for each step that is a finished sum, which later rows may copy."""
    owed: int = 0
    """A bit for each later step that a summary above has taken for a sum."""
    has_sums_like_lines: bool = False


def cheapest_trees(steps: list[Step]) -> list[Tree]:
    """The cheapest first."""
    return _Search(steps).run()


class _Search:
    def __init__(self, steps: list[Step]) -> None:
        self._steps = steps
        self._width = max(NARROWEST, min(WIDEST, WORK // max(len(steps), 1)))
        # Among many like rows, one will equal its neighbours by chance.
        self._chance = max(0, log((sum(-6 < step.lean <= 0 for step in steps) + 1) / 8) / 2)
        self._negative = -sum(step.value for step in steps if step.value < 0)
        self._left_out = sum(abs(sum(line_tally(step)[4:7])) for step in steps)
        self._last_tax = max((step.at for step in steps if step.cues and step.cues.tax == "only"), default=-1)
        self._figures: dict[float, list[int]] | None = None

    def run(self) -> list[Tree]:
        trees = [Tree(0, floor())]
        for step in self._steps:
            if step.opens_section or step.lean > 0:
                trees = [*trees, *(ended for tree in trees for ended in self._ended(tree, step))]
            if step.cues:
                trees = [grown for tree in trees for grown in self._grown(tree, step, step.cues)]
            else:
                own = line_tally(step)
                trees = [tree._replace(top=tree.top.push("line", step, own)) for tree in trees]
            trees = self._kept([self._with_overrun_ended(self._with_sums_closed(tree)) for tree in trees])
        finished = (self._finished(tree) for tree in trees)
        return sorted(finished, key=lambda tree: tree.cost)

    def _kept(self, trees: list[Tree]) -> list[Tree]:
        if len(trees) == 1:
            return trees
        trees.sort(key=lambda tree: tree.cost)
        kept: dict[object, Tree] = {}
        for tree in trees:
            if tree.cost > trees[0].cost + min(HOPELESS, 3 * self._width) or len(kept) == self._width:
                break
            top, upto = tree.top, tree.top.upto
            shown = upto.shown if top.part in ("copy", "aside") else top.own.shown
            figures = (round(upto.stated), round(upto.true), round(upto.tax), round(shown))
            kept.setdefault((figures, top.part, top.base.step and top.base.step.at, tree.owed), tree)
        return list(kept.values())

    def _grown(self, tree: Tree, step: Step, cues: Cues) -> Iterator[Tree]:
        entry, share = step.entries[0], share_of(tree.top, step, cues)
        is_stated_share = share is not None and share.percent == cues.percent
        if entry.given in ("line", "markup") or (not entry.given and (entry.beside is None or is_stated_share)):
            debt = LONE_COPY + step.surprise if tree.owed >> step.at & 1 else 0
            for cost, top in self._as_line(tree.top, step, cues, share):
                yield tree._replace(cost=tree.cost + cost + debt, top=top)
        if entry.given in ("line", "markup"):
            return
        owed, cost = tree.owed & ~(1 << step.at), tree.cost
        if step.lean <= 0 and not entry.given:
            cost += self._chance - step.lean + SUMS_LIKE_LINES * (not tree.has_sums_like_lines)
        tree = Tree(cost, tree.top, tree.settled, owed, tree.has_sums_like_lines or step.lean <= 0)
        ways = [self._as_tax(tree.top, step, cues, share)]
        if entry.given != "tax":
            ways += [self._as_sum(tree.top, step, cues), self._as_aside(tree.top, step, cues, share)]
            yield from self._as_copy(tree, step, cues)
        for cost, top in (way for kind in ways for way in kind):
            yield tree._replace(cost=tree.cost + cost, top=top, settled=tree.settled | (top.part != "open") << step.at)

    def _as_line(self, top: Node, step: Step, cues: Cues, share: Share | None) -> Iterator[tuple[float, Node]]:
        part: NodeKind = "line"
        cost = max(0, step.lean) + step.surprise
        if share and cues.tax != "only":
            # A mark-up looks much like a sum, and is seldom added after tax.
            part, cost = "share", max(0, step.lean - 6) + min(share.cost, step.surprise) + 5 * (top.part == "tax")
        cost += SETTLEMENT_AS_LINE * (not step.entries[0].given and _is_settlement(top, step, cues))
        yield cost, top.push(part, step, line_tally(step))
        if step.value > 0 and step.entries[0].given != "line" and (part == "share" or cues.is_discount_worded):
            yield cost + (1 if cues.is_discount_worded else 3), top.push("deduction", step, line_tally(step, -1))

    def _as_tax(self, top: Node, step: Step, cues: Cues, share: Share | None) -> Iterator[tuple[float, Node]]:
        if (cost := tax_cost(top, step, cues, share, step.at < self._last_tax)) is not None:
            is_restated = abs(step.value - top.upto.tax) <= rounding(step.value, 2) and top.part != "tax"
            node = top.push("tax", step, Tally(tax=0 if is_restated else step.value))
            yield min(cost, 0) if is_restated else cost, node

    def _as_sum(self, top: Node, step: Step, cues: Cues) -> Iterator[tuple[float, Node]]:
        is_exact = False
        for bottom, lowest in self._starts(top, step.value):
            if fit := _fit(step.value, top.upto, bottom.upto):
                is_natural = lowest.opens_section or bottom.part not in ("line", "share") or lowest.part == "copy"
                cost = fit.cost + ODD_START * (not is_natural)
                if lowest is top and top.part == "sum":
                    cost += CLAIM_BROKEN * (cues.claims_all and bottom.upto.true != 0) + ONE_PART * (step.lean <= 0)
                elif lowest is top and top.own.lines == 1:
                    cost += 0.5 if is_natural and step.lean > 0 else ONE_PART
                if not fit.of_copies and top.upto.shown - bottom.upto.shown > 2.01 * abs(step.value):
                    cost += ODD_START  # It would reach over a summary that is about more than its own parts.
                if fit.of_copies:
                    cost += ASIDE_TAKEN_IN * sum(map(_is_loose, islice(top.down_to(bottom), FARTHEST_BACK)))
                is_exact = is_exact or cost < 1
                yield cost, closed(top, bottom, step, fit)
                if not is_natural and step.lean > 0 and (start := _section_start(bottom)):
                    yield cost + RANGE_SLIP, closed(top, start, step, fit._replace(is_wrong=True))
        if is_exact and step.surprise > WRONG_SUM:
            return
        is_net_sum = top.part == "sum" and not top.own.tax
        if is_net_sum and top.below and top.below.part != "tax" and _is_gross(step, top.own.stated):
            yield UNSEEN_TAX * (cues.tax != "included"), closed(top, top.below, step, Reckoning(is_gross=True))
        if not is_exact and (step.lean > -2 or step.entries[0].given):
            wrong = [(*self._misfit(step, top, bottom), bottom) for bottom in _levels(top)]
            for cost, fit, bottom in sorted(wrong, key=lambda way: way[0])[:2]:
                yield cost, closed(top, bottom, step, fit)
        if step.value and step is not self._steps[-1]:
            node = top.push("open", step, Tally())
            node.opened = node
            yield SUM_ABOVE + _deposit(step), node

    def _starts(self, top: Node, value: float) -> Iterator[tuple[Node, Node]]:
        """Each node that a sum could start above, with the lowest node that it would then take in."""
        most = self._most(value)
        for lowest in islice(top.down_to(top.base), FARTHEST_BACK):
            assert lowest.below
            if min(top.upto.stated - lowest.below.upto.stated, top.upto.true - lowest.below.upto.true) > most:
                return
            yield lowest.below, lowest
        else:
            if top is not top.base and lowest.below is not top.base:
                yield from ((bottom, lowest) for bottom in _levels(top))

    def _misfit(self, step: Step, top: Node, bottom: Node) -> tuple[float, Reckoning]:
        """A wrong sum is likelier where it is nearly right, or misses just one of its parts, or has a formula."""
        run = top.upto.less(bottom.upto)
        ways = [(run.stated, Reckoning(is_wrong=True))]
        ways += [(run.stated + run.tax, Reckoning(is_gross=True, is_wrong=True))] * bool(run.tax)
        ways += [(run.shown, Reckoning(of_copies=True, is_wrong=True))] * (top.part == "copy" and not run.stated)
        counted, fit = min(ways, key=lambda way: abs(way[0] - step.value))
        gap = abs(counted - step.value)
        cost = step.surprise + _distance(step.value, counted) + HOPELESS * (gap < 0.005)
        first = bottom.step.at if bottom.step else -1
        if any(at > first and at != step.at for at in self._rows_with(gap)):
            cost = min(
                cost, max(1, (min(cost, step.surprise) if step.lean >= PLAINLY_A_SUM else cost) - surprise(gap) + 1)
            )
        if step.cues and step.cues.adds_from is not None:
            starts_there = not bottom.step or bottom.step.entries[-1].row <= step.cues.adds_from
            cost = min(cost, max(0, _distance(step.value, counted))) if starts_there else cost
        is_of_one_line = top.below is bottom and top.part == "line" and top.own.lines == 1
        return WRONG_SUM + cost + WEAK_WRONG_SUM * (is_of_one_line + (step.entries[0].kind == "line")), fit

    def _rows_with(self, figure: float) -> list[int]:
        if self._figures is None:
            self._figures = defaultdict(list)
            for step in self._steps if sum(len(step.entries) for step in self._steps) <= WORK else ():
                for entry in step.entries:
                    self._figures[round(abs(float(entry.amount or 0)), 1)].append(step.at)
        return self._figures.get(round(figure, 1), [])[-20:]

    def _as_copy(self, tree: Tree, step: Step, cues: Cues) -> Iterator[Tree]:
        steps, top = self._steps, tree.top
        following = steps[min(step.at + 1, len(steps) - 1)]
        in_company = top.part == "copy" or (following is not step and following.has_equal)
        cost = COPY_IN_COMPANY if in_company or step.lean > PLAINLY_A_SUM else LONE_COPY
        cost += LONE_COPY * (step.lean < 0 and not (step.is_head or step.is_tail))  # Summaries stand at either end.
        owed, reach, fit = tree.owed, step.value, EXACT
        original: tuple[int, ...]
        known = (at for at in step.equal_above if tree.settled >> at & 1)
        if (above := next(known, None)) is not None:
            original = (above,)
            cost += CLAIM_BROKEN * (cues.claims_all and abs(step.value) < abs(top.upto.true) - 1)
        elif step.equal_below is not None:
            original, owed = (step.equal_below,), owed | 1 << step.equal_below
        elif step.equal_section:
            original, cost = step.equal_section, cost + 0.5
        elif top.part == "sum" and top.step and _is_rounded(step.value, top.step.value):
            original, cost, reach = (top.step.at,), 1.5, 0
        elif in_company and step.lean > 0 and (near := self._nearest_sum(tree, step)):
            original, reach, fit = (near.at,), near.value, Reckoning(is_wrong=True)
            cost += WRONG_SUM + step.surprise + _distance(step.value, near.value)
        else:
            return
        node = top.push("copy", step, Tally(shown=step.value, reach=reach))
        node.original, node.fit = original, fit
        is_known = original[0] < step.at
        yield tree._replace(cost=tree.cost + cost, top=node, owed=owed, settled=tree.settled | is_known << step.at)

    def _nearest_sum(self, tree: Tree, step: Step) -> Step | None:
        earlier = (each for each in self._steps[max(0, step.at - FARTHEST_BACK) : step.at] if each.cues)
        sums = (each for each in earlier if tree.settled >> each.at & 1)
        return min(sums, key=lambda each: abs(each.value - step.value), default=None)

    def _as_aside(self, top: Node, step: Step, cues: Cues, share: Share | None) -> Iterator[tuple[float, Node]]:
        entry, has_formula = step.entries[0], cues.adds_from is not None
        wholes, lines = (top.upto.true, top.upto.true + top.upto.tax), int(top.upto.lines)
        if any(abs(split - whole) <= rounding(split, lines) for split in step.splits for whole in wholes):
            cost: float = SPLIT * (top.part != "aside")
        elif _is_settlement(top, step, cues):
            cost = ASIDE
        elif step.is_tail and step.lean > 0 and _total_in(top):
            cost = ASIDE + min(step.surprise, share.cost if share else 2 if has_formula else step.surprise)
            cost += (SUM_ASIDE * cues.is_sum_worded + CLAIM_BROKEN * cues.claims_all) * (not has_formula)
        elif has_formula or not step.value:
            cost = FORMULA_ASIDE
        elif entry.beside is not None:
            cost = ASIDE + step.surprise + SUM_ASIDE * 2 * cues.is_sum_worded
        elif entry.given:
            cost = 2 * HOPELESS
        else:
            return
        yield cost, top.push("aside", step, Tally(shown=step.value, reach=step.value))

    def _with_sums_closed(self, tree: Tree) -> Tree:
        """Closes each open sum whose parts have all come."""
        top, cost, settled = tree.top, tree.cost, tree.settled
        while (base := top.base).step and top is not base and (fit := _fit(base.step.value, top.upto, base.upto)):
            if fit.of_copies and not base.step.is_head:
                break
            is_lone_line = top.below is base and top.part == "line" and top.own.lines == 1
            cost += fit.cost - _deposit(base.step) + ONE_PART * (is_lone_line and base.step.lean <= 0)
            top, settled = closed(top, base, base.step, fit), settled | 1 << base.step.at
        return tree if top is tree.top else tree._replace(cost=cost, top=top, settled=settled)

    def _with_overrun_ended(self, tree: Tree) -> Tree:
        """An open sum that its parts have far outgrown is wrong, and pays for that at once."""
        while (step := tree.top.base.step) and tree.top.upto.true - tree.top.base.upto.true > self._most(
            2 * step.value
        ):
            tree = next(self._ended(tree, None))
        return tree

    def _most(self, value: float) -> float:
        """What the lines under a sum of this value could come to at any point."""
        return 1.4 * abs(value) + self._negative + self._left_out + 1

    def _ended(self, tree: Tree, before: Step | None) -> Iterator[Tree]:
        """The tree with its innermost open sum ended here as a wrong one, then the next one too, and so on."""
        while (step := (base := tree.top.base).step) and tree.top is not base:
            if before and _distance(step.value, tree.top.upto.stated - base.upto.stated) > 4.9:
                return
            cost, fit = self._misfit(step, tree.top, base)
            cost += tree.cost - _deposit(step)
            ended = tree._replace(cost=cost, top=closed(tree.top, base, step, fit), settled=tree.settled | 1 << step.at)
            yield (tree := self._with_sums_closed(ended))

    def _finished(self, tree: Tree) -> Tree:
        *_, tree = (tree, *self._ended(tree, None))
        total = _total_in(tree.top)
        cost = NO_TOTAL if not total or not total.step or total.step.lean <= 0 else NO_TOTAL / 2 * total.fit.is_wrong
        return tree._replace(cost=tree.cost + cost + 2 * HOPELESS * (tree.top.base.part == "open"))


def _is_settlement(top: Node, step: Step, cues: Cues) -> bool:
    """Whether it is about paying the total: worded as a deposit or a retention, or taken off after the tax."""
    is_after_tax = top.upto.tax and (step.value < 0 or cues.is_discount_worded or abs(step.value) < 1)
    return bool(step.is_tail and step.lean > -2 and (cues.is_payment_worded or is_after_tax) and _total_in(top))


def _is_loose(node: Node) -> bool:
    if node.part != "aside" or not (node.below and node.step and (cues := node.step.cues)):
        return False
    return cues.adds_from is None and not (cues.is_sum_worded or _is_settlement(node.below, node.step, cues))


def _deposit(step: Step) -> float:
    """What an open sum pays until its parts have come, so that the search is not crowded with hopeful ones."""
    if step.lean > 0 and (step.may_head or step.comes_again):
        return 1 if step.may_head else 2
    return step.surprise + WRONG_SUM * (not step.may_head)


def _fit(value: float, top: Tally, bottom: Tally) -> Reckoning | None:
    """The cheapest way in which the nodes between the two add up to the value."""
    stated, allowed = top.stated - bottom.stated, rounding(value, int(top.lines - bottom.lines) or 2)
    if abs(stated - value) <= allowed:
        return EXACT if value else None
    run = top.less(bottom)
    ways = [(stated, EXACT), (run.true, Reckoning(0.5)), (run.shown, Reckoning(0.5, of_copies=True))]
    if run.options:
        ways.append((stated - run.options, Reckoning(0.5, without=("options",))))
    if run.provisional:
        ways.append((stated - run.provisional, Reckoning(1, without=("provisional",))))
        ways.append((stated - run.provisional - run.options, Reckoning(1, without=("options", "provisional"))))
    if run.blank:
        ways.append((stated - run.blank, Reckoning(1.5, without=("blank",), is_wrong=True)))
    for counted, fit in ways:
        if not counted and not fit.is_wrong and not run.tax:
            continue
        if abs(counted - value) <= allowed:
            return fit
        if run.tax and counted and abs(counted + run.tax - value) <= allowed:
            return fit._replace(is_gross=True)
    return None


def _levels(top: Node) -> Iterator[Node]:
    """Where a sum would naturally start: at the last heading, after each higher sum, and at the very start."""
    base = top.base
    if top is base:
        return
    seen = {base}
    yield base
    bottom = top.taller
    starts = [_section_start(top)]
    while bottom and bottom.upto.lines > base.upto.lines and len(starts) < 8:
        starts.append(bottom)
        bottom = bottom.taller
    for start in starts:
        if start and start not in seen:
            seen.add(start)
            yield start


def _section_start(top: Node) -> Node | None:
    """The node below the first of the lines that end here."""
    for node in islice(top.down_to(top.base), 50):
        if node.opens_section or (node.below and node.below.part not in ("line", "share")):
            return node.below
    return None


def _total_in(top: Node) -> Node | None:
    """The sum that covers all the lines so far, options apart."""
    whole = top.upto
    for node in (*islice(top.down_to(None), 50), *islice(_tallest(top), 8)):
        own, allowed = node.own, rounding(whole.true, int(whole.lines))
        gaps = (own.reach - whole.true, own.reach - own.options - whole.true + whole.options)
        if node.is_sum and min(map(abs, gaps)) <= allowed:
            return node
    return None


def _tallest(top: Node) -> Iterator[Node]:
    node = top.taller
    while node:
        yield node
        node = node.taller


def _distance(stated: float, counted: float) -> float:
    """From -3.5 for figures that are nearly equal, through 0 at a fifth apart, to 5 for ones with nothing in common."""
    gap = min(1, abs(stated - counted) / max(abs(stated), abs(counted), 1e-9))
    return max(-3.5, min(5, 10 * gap - 1 + 0.6 * log(max(gap, 1e-9))))


def _is_rounded(value: float, exact: float) -> bool:
    step = max((10**power for power in range(8) if value % 10**power == 0), default=0)
    return abs(value - exact) < min(step, abs(exact) / 50)


def _is_gross(step: Step, net: float) -> bool:
    return any(abs(net * (1 + rate / 100) - step.value) <= rounding(step.value, 2) for rate in TAX_RATES)
