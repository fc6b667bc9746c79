"""Handles the messages that the coding page sends to its server."""

from typing import Any

from pydantic import BaseModel

from slantwise.coding.codebook import checked_labels
from slantwise.coding.session import CodingSession
from slantwise.coding.summary import describe_holders
from slantwise.errors import InputError
from slantwise.store.samples import SETTLED, Given, Item

_NOT_HERE = "That item is not in this sample", "Reload the page"


class PageMessage(BaseModel):
    """A request from the coding page. `settling` is true while coders resolve their disagreements."""

    coder: str
    settling: bool = False
    item: str = ""
    """The item to label, or to show in place of the next."""
    labels: dict[str, list[str]] | None = None
    skip: bool = False
    take_over: bool = False
    """Whether the coder also wants the items that other coders have reserved."""


def reply_to(session: CodingSession, message: PageMessage) -> dict[str, Any]:
    """Saves any labels in the message, and returns the coder's next item and progress for the page to show."""
    session.refresh()
    coder = session.coder(message.coder)
    namesake = session.namesake(coder)
    view = _settle(session, coder, message) if message.settling else _code(session, coder, message)
    return {"coder": coder, "namesake": namesake, **view}


def _code(session: CodingSession, coder: str, message: PageMessage) -> dict[str, Any]:
    """Handles a message from a coder who is labelling. The reply reveals no other coder's labels."""
    asked, work = session.items.get(message.item), session.work
    if asked is None and (message.item or message.labels is not None or message.skip):
        raise InputError(*_NOT_HERE)
    if asked and message.skip:
        session.save(coder, [(asked, None)])
    elif asked and message.labels is not None:
        session.save(coder, [(asked, _checked(asked, message.labels))])
    if message.take_over:
        session.take_over(coder)
    share = [(unit, item) for unit in session.units_for(coder) for item in unit.items]
    done = [item for _, item in share if work.is_done(coder, item)]
    unit, upcoming = next((each for each in share if not work.is_done(coder, each[1])), (None, None))
    session.claim(coder, unit)

    def shown(item: Item | None) -> dict[str, Any] | None:
        return item and {"id": item.id, **item.view, "labels": session.given(item).get(coder, {}), "coders": {}}

    return {
        "asked": shown(asked),
        "next": shown(upcoming),
        "done": [item.id for item in done],
        "undoable": [item.id for item in done if work.is_blind(coder, item)],
        "total": len(share),
        "held": "" if upcoming else describe_holders(session, coder),
        "unsettled": 0 if upcoming else sum(SETTLED not in work.opinions(item) for item in work.disputed().values()),
        "disputes": [],
    }


def _settle(session: CodingSession, coder: str, message: PageMessage) -> dict[str, Any]:
    """Handles a message about disagreements, which only someone who has coded all of their items or none may see."""
    work = session.work
    is_done = [work.is_done(coder, item) for unit in session.units_for(coder) for item in unit.items]
    if any(is_done) and not all(is_done):
        raise InputError("The other coders' labels stay hidden until you have finished yours", "Go on under Code")
    disputed = work.disputed()
    asked = disputed.get(message.item)
    if asked is None and (message.item or message.labels is not None):
        raise InputError("The coders do not disagree on that item", "Reload the page")
    session.claim(coder, None)
    session.reveal(coder, disputed.values())
    settled_by_another = ""
    if asked and message.labels is not None:
        settled_by_another = session.settle(coder, asked, _checked(asked, message.labels))
    settled = {item.id: item for item in disputed.values() if SETTLED in work.opinions(item)}

    def shown(item: Item | None) -> dict[str, Any] | None:
        if item is None:
            return None
        coders = work.opinions(item)
        return {"id": item.id, **item.view, "labels": coders.pop(SETTLED, {}), "coders": coders}

    return {
        "asked": shown(asked),
        "next": shown(next((item for item in disputed.values() if item.id not in settled), None)),
        "settled_by_another": settled_by_another,
        "done": list(settled),
        "undoable": [item.id for item in settled.values() if coder in work.settled_by(item)],
        "total": len(disputed),
        "held": "",
        "unsettled": len(disputed) - len(settled),
        "disputes": [
            {"id": item.id, "question": item.view["question"], "settled": item.id in settled}
            for item in disputed.values()
        ],
    }


def _checked(item: Item, labels: dict[str, list[str]]) -> Given:
    given, faults = checked_labels(item, labels)
    if faults:
        raise faults[0]
    return given
