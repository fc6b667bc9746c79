"""Gives answers the citations that their providers sent beside the text, from the stored raw responses."""

from slantwise.methods.citations.cited import COLUMN, as_cell
from slantwise.pipeline.group_state import GroupState
from slantwise.providers.private_texts import hide_whole
from slantwise.providers.wires.citations import read_citations
from slantwise.store.calls import Calls


def add_citations(state: GroupState, calls: Calls) -> None:
    """Fills the column `citations` of each answer that a model gave."""
    for answer in state.answers:
        if answer.reply_key and answer.text:
            cell = as_cell(read_citations(calls.body(answer.reply_key), answer.text))
            answer.extra = {**answer.extra, COLUMN: hide_whole(cell, state.design.private_texts)}
