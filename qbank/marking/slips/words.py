"""A derived slip in words: for the student, and for reports."""

import ast
import math
from operator import add, floordiv, mul, neg, sub, truediv

from qbank.marking.slips import catalogue, trace
from qbank.marking.slips.catalogue import Precision, Uneven
from qbank.marking.slips.evidence import Finding
from qbank.marking.slips.trace import Node, Operation, Site, flat
from qbank.marking.slips.working import Slip
from qbank.questions.display import escape
from qbank.questions.language.formula import MissingError
from qbank.questions.text.formula_latex import InSymbols, Unwritable, default_symbol, symbol_at
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import Undefined
from qbank.words import plural

_DOING: dict[Operation | None, str] = {
    add: "adding",
    trace.total: "adding",
    sub: "subtracting",
    mul: "multiplying",
    trace.product: "multiplying",
    truediv: "dividing",
    math.pow: "raising to a power",
    floordiv: "rounding down",
    trace.floor: "rounding down",
    trace.ceil: "rounding up",
    catalogue.ceiling_division: "rounding up",
    max: "taking the largest",
    min: "taking the smallest",
    math.tanh: "taking tanh",
    trace.sigmoid: "taking the logistic function",
    catalogue.mean: "averaging",
}
_CALLED: dict[Operation | None, str] = {
    math.sqrt: "square root",
    math.pow: "power",
    math.exp: "exponential",
    math.log: "natural logarithm",
    math.log2: "logarithm to base 2",
    math.log10: "logarithm to base 10",
    math.tanh: "tanh",
    trace.sigmoid: "logistic function",
    abs: "absolute value",
    neg: "minus sign",
    trace.floor: "rounding down",
    trace.ceil: "rounding up",
    trace.total: "sum",
    add: "sum",
    sub: "difference",
    mul: "product",
    trace.product: "product",
    truediv: "quotient",
}
_EXTRAS: dict[Operation, tuple[str, str]] = {
    math.sqrt: ("root", "took the square root of"),
    catalogue.square: ("square", "squared"),
    catalogue.half: ("half", "halved"),
    catalogue.double: ("double", "doubled"),
    catalogue.complement: ("complement", "gave one minus"),
    catalogue.reciprocal: ("reciprocal", "gave one over"),
}
_LOST: dict[Operation | None, str] = {add: "term", sub: "term", mul: "factor", truediv: "divisor"}
_OF_THE_ANSWER = {
    catalogue.SIGN: "The size is right, but check the sign.",
    catalogue.POINT: "The digits are right, but check the decimal point.",
    catalogue.OTHER_PART: "This is the answer to another part: check what is asked.",
    catalogue.JUMBLED: "You would get this if you swapped two digits in writing the answer down.",
}


def for_reports(slip: Slip) -> tuple[str, str]:
    """A slip's id and its phrase, which name the operation but nothing of one student's numbers."""
    kind, detail, operation = slip.kind, slip.detail, slip.trial.nodes[0].site.operation
    if kind is catalogue.EXTRA:
        which, done = _EXTRAS[detail]
        did = f"{done} the right answer"
    elif kind is catalogue.SKIPPED:
        which, did = _CALLED[operation], f"left out the {_CALLED[operation]}"
    elif kind is catalogue.LEFT_OUT:
        which, did = _LOST[operation], f"left a {_LOST[operation]} out of a formula"
    elif kind is catalogue.REVERSED:
        which = _CALLED[operation]
        did = f"{'subtracted' if operation is sub else 'divided'} the wrong way round"
    elif detail is catalogue.total_for_median:
        which, did = "median", "took the median in place of the mean"
    elif kind is catalogue.OPERATION:
        which = f"{_DOING[detail]} for {_DOING[operation]}"
        did = f"were {_DOING[detail]} instead of {_DOING[operation]}"
    else:
        return kind.id, kind.did
    return f"{kind.id}-{which.replace(' ', '-')}", did


def reason(variant: Variant, finding: Finding) -> str:
    """Markdown that says how the answer may have come about, without giving the key."""
    kind = finding.slip.kind
    if kind is catalogue.FEW_DIGITS:
        return f"Too few digits were kept: use {finding.parts[0].how}, in your working too."
    if kind in _OF_THE_ANSWER:
        answer, said = finding.answer, _OF_THE_ANSWER[kind]
        is_carried = abs(answer.result - trace.as_float(answer.part.value)) > answer.slack
        if is_carried and kind in (catalogue.SIGN, catalogue.POINT):
            return f"Going by your earlier answers, {said[0].lower()}{said[1:]}"
        return said
    words = _Words(variant, finding)
    if kind is catalogue.IN_WORKING:
        (register,) = finding.slip.trial.about.registers
        right = words.value(next(node for node in words.working.nodes if node.index == register))
        return f"Your working has {_number(finding.slip.detail)} where it needs {right}."
    reached = finding.answer.under(finding.slip)
    is_exact = (
        reached is None or abs(reached - finding.answer.number) <= finding.answer.grid * 0.501
    )
    this = "this" if is_exact else "about this"
    if kind.family == "rounding":
        return (
            f"Rounded too early: you would get {this} if you {words.rounding()}. "
            "Keep more digits until the last step."
        )
    phrase = words.method() if kind.family == "method" else words.clerical()
    return f"You would get {this} if you {phrase}."


def _number(x: float) -> str:
    return f"{x:.10g}"


def _digits(precision: Precision) -> str:
    unit = "significant digit" if precision.significant else "decimal place"
    digits = precision.digits
    return f"{digits} {plural(unit, digits)}" if digits else "a whole number"


class _Words:
    def __init__(self, variant: Variant, finding: Finding) -> None:
        self.slip = slip = finding.slip
        self.kind, self.detail, self.about = slip.kind, slip.detail, slip.trial.about
        self.certain, self.rivals = finding.certain, finding.rivals
        self.working = finding.answer.working
        self.variant, self.graph = variant, self.working.trace.graph
        self.values = finding.answer.attempt.values
        self.nodes = [node for node in slip.trial.nodes if node in self.working.nodes]
        self.site = self.nodes[0].site
        steps = {node.site.quantity for node in slip.trial.nodes}
        self.is_throughout = (
            self.kind.family == "method" and min(len(steps), len(finding.parts)) > 1
        )

    def quantity(self, name: str) -> str:
        entry = (
            self.graph.steps[name].entry if name in self.graph.steps else self.graph.givens[name]
        )
        if entry.name:
            try:
                return f"the {self.variant.filler.fill(entry.name)}"
            except MissingError:
                pass  # the name needs a quantity that the user's own numbers do not give
        if entry.symbol or len(name) == 1:
            return f"${symbol_at(entry.symbol or default_symbol(name), None)}$"
        return f"the {escape(name.replace('_', ' '))}"

    @property
    def where(self) -> str:
        """The step of the slip or, if students know that by no name, the part's own."""
        if self.is_throughout:
            return "throughout"
        step = self.graph.steps.get(self.site.quantity)
        name = step.id if step and step.entry.name else self.working.root.site.quantity
        return f"when working out {self.quantity(name)}"

    @property
    def used(self) -> str:
        """The quantity that was used in place of another."""
        return self.quantity(self.about.used[self.slip.position])

    def expression(self, site: Site, tree: ast.expr | None) -> str:
        """A piece of a step's formula, or nothing if it has no usual notation."""
        steps, givens = self.graph.steps, self.graph.givens
        formula = steps[site.quantity].formula
        if tree is None:
            return ""
        if isinstance(tree, ast.Name):
            if tree.id in formula.uses and tree in ast.walk(formula.tree):
                return self.quantity(tree.id)
            # A loop's variable means something to a student only if it is a word.
            return f"the {escape(tree.id.replace('_', ' '))}" if len(tree.id) > 3 else ""
        if tree not in ast.walk(formula.tree):
            return ""  # it is inside a solver function
        symbols = {n: (steps[n].entry if n in steps else givens[n]).symbol for n in formula.uses}
        try:
            latex = InSymbols(formula, symbols).write(tree, self.variant.values, None).text
        except (Unwritable, Undefined, LookupError, TypeError):
            return ""
        # Nor do the names of solver functions, or of loop variables inside a formula.
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        private = r"\operatorname" in latex or any(len(x) > 1 for x in names & formula.loop_names)
        return "" if private else f"${latex}$"

    def operand(self, position: int) -> str:
        match self.site.tree:
            case ast.BinOp(left, _, right):
                return self.expression(self.site, (left, right)[position])
            case ast.Call(args=[_, _] as arguments):
                return self.expression(self.site, arguments[position])
        return ""

    def value(self, node: Node) -> str:
        """What a node holds: a named quantity, or else a piece of a formula."""
        name = node.site.quantity
        items = flat(self.working.trace.named[name])
        if any(item is node for item in items):
            several = self.kind.family == "rounding"
            if len(items) == 1:
                return self.quantity(name)
            return f"{'the values' if several else 'a value'} of {self.quantity(name)}"
        called = _CALLED.get(node.site.operation, "value")
        # The products in a `dot` have no piece of the formula to themselves.
        is_term = node.site.operation is mul and isinstance(node.site.tree, ast.Call)
        written = "" if is_term else self.expression(node.site, node.site.tree)
        return written or f"{'an' if called[0] in 'aeiou' else 'a'} {called} {self.where}"

    def rounding(self) -> str:
        kind, detail = self.kind, self.detail
        if kind is catalogue.ROUNDED_SHARES:
            return f"rounded the shares to {_digits(detail.precision)} {self.where}"
        if kind is catalogue.REARRANGED:
            return f"rounded {self.about[self.nodes[0]].rounds} to {_digits(detail)} {self.where}"
        if isinstance(detail, Uneven):
            first = self._rounded([x for x in self.nodes if x in self.about], detail.first)
            second = self._rounded([x for x in self.nodes if x not in self.about], detail.second)
            return f"rounded {first}, and {second}"
        if detail.factor != 1:
            return f"rounded a product to {_digits(detail)} {self.where}"
        return f"{'cut' if detail.cut else 'rounded'} {self._rounded(self.nodes, detail)}"

    def _rounded(self, nodes: list[Node], precision: Precision) -> str:
        """What was rounded, and to how many digits."""
        held = self.values
        moved = [x for x in nodes if not math.isclose(precision.of(held[x.index]), held[x.index])]
        sites = {node.site: node for node in moved or nodes}
        values = list(dict.fromkeys(map(self.value, sites.values())))
        what = " and ".join(values) if len(values) <= 2 else "the values on the way"
        return f"{what} {'short at' if precision.cut else 'to'} {_digits(precision)}"

    def method(self) -> str:
        kind, detail, operation, where = self.kind, self.detail, self.site.operation, self.where
        if kind is catalogue.LEFT_OUT:
            lost = self.operand(1 - self.about)
            if operation is truediv:
                return f"did not divide by {lost or 'the number of values'} {where}"
            if operation is mul:
                return f"did not multiply by {lost or 'one of the factors'} {where}"
            if lost and operation is sub and self.about == 0:
                return f"did not subtract {lost} {where}"
            return f"left out {lost or 'one of the terms'} {where}"
        if kind is catalogue.SKIPPED:
            return f"left out the {_CALLED[operation]} {where}"
        if kind is catalogue.LOG_BASE:
            return f"used the {_CALLED[detail]} in place of the {_CALLED[operation]}"
        if detail is catalogue.total_for_median:
            return f"took the median in place of the mean {where}"
        if kind is catalogue.OPERATION:
            return f"were {_DOING[detail]} instead of {_DOING[operation]} {where}"
        if kind is catalogue.REVERSED:
            done = "subtracted" if operation is sub else "divided"
            return f"{done} the wrong way round {where}"
        if kind is catalogue.EXTRA:
            return f"{_EXTRAS[detail][1]} {self.quantity(self.site.quantity)}"
        if kind is catalogue.STOPPED:
            return f"stopped at {self.quantity(self.about[self.slip.position])}"
        if kind is catalogue.DIVISOR:
            return f"divided by one too {'many' if detail > 0 else 'few'} {where}"
        if kind is catalogue.CONSTANT:
            done = "subtracted" if operation is sub else "added"
            return f"{done} {detail} in place of {self.nodes[0].operands[1]} {where}"
        if kind is catalogue.DENOMINATOR:
            return f"divided by {self.used} {where}"
        if kind is catalogue.SWAPPED:
            return f"swapped {self.used} and {self.quantity(self.about.right)} {where}"
        if kind is catalogue.ELEMENT:
            return f"took the wrong value of {self.quantity(self.about.right)} {where}"
        if kind is catalogue.NEIGHBOUR:
            used, right = self.used, self.quantity(self.about.right)
            return f"used {used} in place of {right} {where}"
        return f"{kind.did} {where}"

    def _error_in_sum(self, node: Node) -> str:
        """The slip in a sum that would look just like miscopying this number, if there is one."""
        uses = [x for x in self.working.nodes if any(operand is node for operand in x.operands)]
        error = _number(round(abs(self.detail - self.values[node.index]), 6))
        only_added = len(uses) == 1 and uses[0].site.operation in (add, sub, trace.total)
        return error if only_added and error.strip("0.") == "1" else ""

    def _copied(self, node: Node) -> str:
        # An earlier answer is named and not shown, since the quiz may ask for it again.
        carried = node in self.working.carried
        return self.value(node) if carried else _number(self.values[node.index])

    def clerical(self) -> str:
        kind, node = self.kind, self.nodes[0]
        if kind is catalogue.MINUS_LOST:
            return f"dropped the minus sign of {self._copied(node)}"
        if kind.in_carrying and math.isclose(self.detail, 1 - self.values[node.index]):
            return f"used one minus {self._copied(node)} in its place"
        if kind.in_carrying:
            slips = [self.slip, *(x for x in self.rivals if x.kind.id == kind.id)]
            examples = (f"{self._copied(x.trial.nodes[0])} as {_number(x.detail)}" for x in slips)
            example = ", or ".join(dict.fromkeys(examples))
            if len(slips) == 1 and (error := self._error_in_sum(node)):
                example += f", or were out by {error} in adding or subtracting it"
            return (
                f"miscopied {example}" if self.certain else f"miscopied a number, such as {example}"
            )
        if kind is catalogue.MISADDED:
            error = _number(abs(self.detail))
            return f"were out by {error} in a {_CALLED[self.site.operation]} {self.where}"
        if kind is catalogue.TERM and self.certain:
            return f"left term {self.detail + 1} out of the sum {self.where}"
        return f"{kind.did} {self.where}"
