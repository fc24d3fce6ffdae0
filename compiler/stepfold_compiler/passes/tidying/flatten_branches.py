"""Turns a branch whose sides only compute, or raise a new error, into conditional expressions."""

from __future__ import annotations

from dataclasses import replace

from stepfold_compiler.analysis.cycles import block_order, predecessors
from stepfold_compiler.analysis.liveness import Afterwards, Live, Liveness, effect_of
from stepfold_compiler.expressions import NULL, Apply, Conditional, Expr, Fault, Variable
from stepfold_compiler.ir.flow import Block, BodyInstruction, Branch, Goto, Let, Raise, Region
from stepfold_compiler.ir.traversal import with_regions
from stepfold_compiler.passes.tidying.simplify_blocks import simplified
from stepfold_compiler.unit import Unit

# Longer sides are cheaper to read, and to evaluate, as a Choice.
_LONGEST_SIDE = 16


def flatten_branches(unit: Unit) -> None:
    unit.body = _flattened(unit, unit.body, Afterwards())


def _flattened(unit: Unit, region: Region, afterwards: Afterwards) -> Region:
    liveness = Liveness(region, afterwards)

    def deeply(operation: BodyInstruction, after: Afterwards) -> BodyInstruction:
        return with_regions(operation, lambda inner: _flattened(unit, inner, after.inside(operation)))

    blocks = {label: region.blocks[label] for label in liveness.at}
    for label, block in blocks.items():
        blocks[label] = replace(block, operations=[deeply(*pair) for pair in liveness.operations(block)])
    region = Region(region.entry, blocks)
    while _flatten_once(unit, region, Liveness(region, afterwards)):
        region = simplified(region)
    return region


def _flatten_once(unit: Unit, region: Region, liveness: Liveness) -> bool:
    sources = predecessors(region)
    changed = False
    for label in block_order(region):
        block = region.blocks[label]
        if not isinstance(branch := block.terminator, Branch):
            continue
        labels = (branch.then, branch.otherwise)
        sides = [_side(region, block, side, len(sources[side])) for side in labels]
        if any(end is None for _, end in sides):
            # The other side simply follows the check.
            sides = [
                (lets, end) if end is None else ([], side) for (lets, end), side in zip(sides, labels, strict=True)
            ]
        ends = {end for _, end in sides if end}
        if len(ends) != 1:
            continue
        join = ends.pop()
        after = liveness.at[join] | liveness.on_failure(block) | frozenset(unit.compilation.kept)
        lets = _merged(unit, branch, sides[0][0], sides[1][0], after | liveness.at[branch.otherwise], after)
        region.blocks[label] = replace(block, operations=[*block.operations, *lets], terminator=Goto(join))
        changed = True
    return changed


def _side(region: Region, block: Block, label: str, entries: int) -> tuple[list[Let], str | None]:
    """What a side computes and where it then goes, which is nowhere if it raises."""
    side = region.blocks[label]
    lets = [operation for operation in side.operations if isinstance(operation, Let)]
    if entries > 1 or len(lets) < len(side.operations) or len(lets) > _LONGEST_SIDE or side.limit is not None:
        return [], label
    ending = side.terminator
    same_handler = side.handler == block.handler
    if isinstance(ending, Raise) and isinstance(ending.error, Apply) and ending.error.operation == "make_error":
        # The label comes first, since `Names` may later make any name that ends in a number.
        raising = Let(ending.step, f"{label} raises", Fault(ending.error))
        return ([*lets, raising], None) if same_handler else ([], label)
    if isinstance(ending, Goto) and (same_handler or not any(effect_of(let).can_fail for let in lets)):
        return lets, ending.label
    return [], label


def _merged(unit: Unit, branch: Branch, then: list[Let], otherwise: list[Let], needed: Live, after: Live) -> list[Let]:
    """`needed` is what may be read once `then` has been passed over, and `after` once both have."""
    if len(then) + len(otherwise) == 1 or (len(then) == len(otherwise) == 1 and then[0].target == otherwise[0].target):
        let = (then or otherwise)[0]
        old = _unchanged(let, after)
        values = (side[0].value if side else old for side in (then, otherwise))
        return [replace(let, value=Conditional(branch.condition, *values))]
    holds = Variable(unit.names.fresh("holds"))
    return [
        Let(branch.step, holds.name, branch.condition),
        *(replace(let, value=Conditional(holds, let.value, _unchanged(let, needed))) for let in then),
        *(replace(let, value=Conditional(holds, _unchanged(let, after), let.value)) for let in otherwise),
    ]


def _unchanged(let: Let, live: Live) -> Expr:
    return Variable(let.target) if let.target in live else NULL
