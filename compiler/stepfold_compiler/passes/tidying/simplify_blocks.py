"""Removes the seams that building leaves: decided branches, empty blocks, and handlers that only raise again."""

from __future__ import annotations

from dataclasses import replace

from stepfold_compiler.analysis.cycles import block_order, predecessors
from stepfold_compiler.expressions import Literal, Variable
from stepfold_compiler.ir.flow import Block, Branch, Goto, Let, Raise, Region, Return
from stepfold_compiler.ir.traversal import relabelled, with_blocks, with_own_operations, with_regions
from stepfold_compiler.unit import Unit


def simplify_blocks(unit: Unit) -> None:
    unit.body = _deeply(unit.body)


def _deeply(region: Region) -> Region:
    return simplified(with_own_operations(region, lambda operation: with_regions(operation, _deeply)))


def simplified(region: Region) -> Region:
    region = _without_empty_blocks(with_blocks(region, _decided))
    return _joined(with_blocks(region, lambda block: _without_idle_handler(region, _decided(block))))


def _decided(block: Block) -> Block:
    match block.terminator:
        case Branch(_, Literal(holds), then, otherwise):
            return replace(block, terminator=Goto(then if holds else otherwise))
        case Branch(step, condition, then, otherwise) if then == otherwise:
            # Named after the label, since an inner region may not write a variable of an outer one.
            check = Let(step, f"{then} checks", condition)
            return replace(block, operations=[*block.operations, check], terminator=Goto(then))
    return block


def _is_plain(block: Block) -> bool:
    return block.limit is None and not block.budgeted


def _without_empty_blocks(region: Region) -> Region:
    final: dict[str, str] = {}
    for label in reversed(block_order(region)):
        block = region.blocks[label]
        if not block.operations and isinstance(block.terminator, Goto) and _is_plain(block):
            final[label] = final.get(block.terminator.label, block.terminator.label)
    blocks = with_blocks(region, lambda block: relabelled(block, final)).blocks
    return Region(final.get(region.entry, region.entry), blocks)


def _without_idle_handler(region: Region, block: Block) -> Block:
    if block.handler:
        match region.blocks[block.handler.label]:
            case Block([], Raise(_, Variable(name)), None) if name == block.handler.variable:
                return replace(block, handler=None)
    return block


def _joined(region: Region) -> Region:
    """Joins each block with those that only it leads to, and drops those that nothing leads to."""
    sources = predecessors(region)
    left = {label: region.blocks[label] for label in block_order(region)}
    blocks = {}
    for label in list(left):
        if label not in left:
            continue
        first = left.pop(label)
        block = replace(first, operations=list(first.operations))
        while isinstance(block.terminator, Goto) and len(sources[block.terminator.label]) == 1:
            following = left.get(block.terminator.label)
            if not following or not _is_plain(following):
                break
            if following.handler != block.handler and not _is_idle(following):
                break
            del left[block.terminator.label]
            block.operations += following.operations
            block.terminator = following.terminator
        blocks[label] = block
    return Region(region.entry, blocks)


def _is_idle(block: Block) -> bool:
    """Whether the block only returns a literal or a variable. It cannot fail, so its error edge does not matter."""
    ending = block.terminator
    return not block.operations and isinstance(ending, Return) and isinstance(ending.value, Literal | Variable)
