"""Which columns hold quantities, unit prices and amounts. Header words suggest, and arithmetic settles."""

import re
from dataclasses import dataclass, replace
from itertools import permutations

from portfolio_optimiser._schedules.header import Header
from portfolio_optimiser._schedules.sample import Sample
from portfolio_optimiser._schedules.words import says

MOST_UNNAMED = 14
"""Without header words, this many numeric columns are tried against each other."""


@dataclass(frozen=True)
class Offer:
    """One set of prices: a bidder's, or the only one."""

    quantity: int | None
    price: int | None
    amount: int | None
    parts: tuple[int, ...] = ()
    """Columns that add up to the unit price, such as material and labour, where no column holds it."""

    @property
    def column(self) -> int:
        """The column that stands for the offer."""
        return next(column for column in (self.price, self.amount, self.quantity, 0) if column is not None)


def is_gross(title: str) -> bool:
    return (says("vat", title) and says("including", title)) or bool(re.search(r"(?i)\bbrutto\b", title))


class Figures:
    def __init__(self, header: Header, sample: Sample, named: dict[str, int]) -> None:
        self._header, self._sample, self._named = header, sample, named
        self._taken = {column for role, column in named.items() if role not in ("price", "amount")}
        self.quantities = [named["quantity"]] if "quantity" in named else self._headed("quantity")
        self._prices = self._net(self._headed("price"))
        self._amounts = self._net([c for c in header.columns("amount", "cost") if c not in self._taken])
        self._free = [
            column
            for column in sample.numeric
            if column not in self._taken and column not in header.headings and not is_gross(header.titles[column])
        ]
        if "amount" in named:
            self._amounts = [named["amount"]]

    def _headed(self, *roles: str) -> list[int]:
        return [
            column
            for column in self._header.columns(*roles)
            if column not in self._named.values() or column == self._named.get(roles[0])
        ]

    def _net(self, columns: list[int]) -> list[int]:
        net = [column for column in columns if not is_gross(self._header.titles[column])]
        return (
            net
            if any(map(self._sample.has_figures, net)) or not any(map(self._sample.has_figures, columns))
            else columns
        )

    @property
    def unexplained(self) -> list[int]:
        """Numeric columns with no known heading, to the right of the quantity."""
        return [column for column in self._free if column > min(self.quantities, default=0)]

    def offers(self) -> list[Offer]:
        """Every set of prices that holds figures."""
        prices = [column for column in self._prices if self._sample.has_figures(column)]
        if whole := self._of_parts(prices):
            return [whole]
        found = [self.priced_by(column) for column in prices]
        if not any(map(self.is_proven, found)):
            proven = self._by_arithmetic()
            # A headed price that misses the amounts stays in the running only with an amount of its own.
            found = proven + [offer for offer in found if offer.amount not in {other.amount for other in proven}]
        elif self._free:
            found += [offer for offer in self._by_arithmetic() if offer.amount not in {o.amount for o in found}]
        if any(map(self.is_proven, found)):
            claimed = {offer.amount for offer in found if self.is_proven(offer)}
            found = [o for o in found if self.is_proven(o) or not {o.price, o.amount} & {*claimed, None}]
        # Two price columns for one amount are one offer, and the nearer belongs to it.
        proven_by_amount = {offer.amount: offer for offer in found if self.is_proven(offer)}
        found = [offer for offer in found if proven_by_amount.get(offer.amount, offer) is offer]
        if found and (whole := self._of_extensions(found)):
            return [whole]
        return sorted(found, key=lambda offer: offer.column) or self._amounts_only()

    def blank(self) -> Offer | None:
        """The columns of a form that has no prices yet."""
        if self._prices:
            return self.priced_by(self._prices[0])
        if self._amounts or (self.quantities and not self.unexplained):
            return Offer(self._quantity_for(0), None, next(iter(self._amounts), None))
        return None

    def rivals_of(self, offer: Offer) -> list[Offer]:
        """Where bidders' names are the only headings: the other such columns with prices of a like size."""
        others = [c for c in self.unexplained if c != offer.price and self._sample.are_alike(c, offer.column)]
        return [self.priced_by(column) for column in others] if offer.price in self.unexplained else []

    def is_proven(self, offer: Offer) -> bool:
        if offer.quantity is None or offer.price is None or offer.amount is None:
            return False
        return self._sample.multiplies(offer.quantity, [offer.price], offer.amount) > 0

    def priced_by(self, price: int) -> Offer:
        amounts = self._amounts if "amount" in self._named else self._amounts + self._free + self._prices
        quantities = self.quantities or (self._amounts + self._free)[:MOST_UNNAMED]
        fits = [
            (share, amount > price, -abs(amount - price), -abs(quantity - price), quantity, amount)
            for quantity in quantities
            for amount in amounts
            if len({quantity, price, amount}) == 3 and (share := self._sample.multiplies(quantity, [price], amount))
        ]
        if fits:
            *_, quantity, amount = max(fits)
            return Offer(quantity, price, amount)
        following = min((column for column in self._prices if column > price), default=len(self._header.titles))
        others = [column for column in self._amounts if column != price]
        beside = [column for column in others if price < column < following]
        # Prices may stand in one block and amounts in the next, in the same order.
        if len(others) == len(self._prices) > 1 and price in self._prices and min(others) > max(self._prices):
            beside = [others[self._prices.index(price)]]
        alone = others if len(self._prices) <= 1 or "amount" in self._named else []
        return Offer(self._quantity_for(price), price, next(iter(beside or alone), None))

    def _quantity_for(self, price: int) -> int | None:
        left = [column for column in self.quantities if column < price]
        if len(self._prices) > 1 and left:
            return left[-1]
        filled = [column for column in self.quantities if self._sample.has_figures(column)] or self.quantities
        return min(filled, key=lambda c: (not self._is_exact(c), abs(c - price)), default=None)

    def _is_exact(self, column: int) -> bool:
        return column in self._header.headings and self._header.headings[column].exact

    def _of_parts(self, prices: list[int]) -> Offer | None:
        """Several price columns are one offer where their sum gives the amount."""
        if not 1 < len(prices) <= 8:
            return None
        for whole in (*prices, *self._amounts, *self._free):
            parts = [column for column in prices if column != whole]
            if len(parts) > 1 and self._sample.adds_up(parts, whole) and self.is_proven(offer := self.priced_by(whole)):
                return offer
        for quantity in self.quantities:
            for amount in reversed(self._amounts):
                share = self._sample.multiplies(quantity, prices, amount)
                if share > max(self._sample.multiplies(quantity, [price], amount) for price in prices):
                    return Offer(quantity, None, amount, tuple(prices))
        return None

    def _of_extensions(self, found: list[Offer]) -> Offer | None:
        """Labour and material may each have a rate and an amount, and a last column adds the amounts up."""
        extended = {offer.amount for offer in found if offer.amount is not None}
        titles = self._header.titles
        net = [c for c in self._amounts if not says("vat", titles[c]) or says("excluding", titles[c])]
        for whole in reversed([column for column in net if column not in extended][-3:]):
            parts = [column for column in extended.union(net) if column < whole and any(self._sample.values[column])]
            if len(parts) > 1 and extended.issubset(parts) and self._sample.adds_up(parts, whole):
                return Offer(self._quantity_for(0), None, whole)
        return None

    def _by_arithmetic(self) -> list[Offer]:
        pool = sorted({*self._free, *self._amounts, *self._prices} & set(self._sample.numeric))
        if self.quantities:
            tried = (self.priced_by(column) for column in pool[:100])
            return list({offer.amount: offer for offer in tried if self.is_proven(offer)}.values())
        triples = [
            Offer(quantity, price, amount)
            for quantity, price, amount in permutations(pool[:MOST_UNNAMED], 3)
            if quantity < price and self._sample.multiplies(quantity, [price], amount)
        ]
        units = [column for column in range(len(self._header.titles)) if self._sample.holds_units(column)]
        return list({offer.amount: self._quantity_beside(offer, units) for offer in triples}.values())

    def _quantity_beside(self, offer: Offer, units: list[int]) -> Offer:
        """A product cannot tell its factors apart. The quantity stands by the unit, or else first."""
        near = {column + step for column in units for step in (-1, 1)}
        if offer.quantity in self._prices or (offer.price in near and offer.quantity not in near):
            return replace(offer, quantity=offer.price, price=offer.quantity)
        return offer

    def _amounts_only(self) -> list[Offer]:
        filled = [column for column in self._amounts if self._sample.has_figures(column)]
        for whole in filled[:20] if len(filled) > 2 else ():
            if self._sample.adds_up([column for column in filled if column != whole], whole):
                filled = [whole]
                break
        if len(filled) == 1 and not self.quantities and "amount" not in self._named:
            filled = sorted(filled + self._rival_amounts(filled[0]))
        return [Offer(self._quantity_for(column), None, column) for column in filled]

    def _rival_amounts(self, amount: int) -> list[int]:
        """Such as last year's costs beside the budget: of a like size, and no part of it."""
        others = [column for column in self.unexplained if self._header.titles[column]]
        if self._sample.adds_up([column for column in others if column < amount], amount):
            others = [column for column in others if column > amount]
        return [column for column in others if self._sample.are_alike(column, amount, within=1.5)]
