"""Planning who gets what, and sending it so that nobody gets the same thing twice."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from time import sleep
from typing import NamedTuple

from msgspec import structs

from qbank.delivery.channel import Busy, Channel, Refused, Stopped, Unconfirmed
from qbank.delivery.outbox import Outbox
from qbank.delivery.parcels import Consignment, Parcel
from qbank.delivery.wording import Letter, LetterTemplate

PAUSES = (1, 2, 5, 15, 30, 60)
"""Seconds to wait after each setback in a row. Together they outlast a limit by the minute."""
MOST_TRIES = 5
MOST_UNCONFIRMED_IN_A_ROW = 3


class Delivery(NamedTuple):
    parcel: Parcel
    address: str
    letter: Letter
    replaces: bool
    """Whether the student has been sent an earlier version."""


@dataclass
class Plan:
    deliveries: list[Delivery] = field(default_factory=list)
    done: list[str] = field(default_factory=list)
    """Students who already have this version."""
    unconfirmed: list[str] = field(default_factory=list)
    """Students who may have it. They are sent it again only on request."""
    problems: dict[str, str] = field(default_factory=dict)
    """Why each of these students cannot be reached."""


class SendOutcome(NamedTuple):
    student: str
    problem: str = ""
    """Empty if the message arrived."""
    unconfirmed: bool = False


def plan(
    consignment: Consignment,
    channel: Channel,
    outbox: Outbox,
    wording: LetterTemplate,
    again: Collection[str],
) -> Plan:
    """Nothing is sent. `again` are students who are to get their files even if they have them."""
    book, planned = channel.addresses(consignment.roster).without_shared(), Plan()
    for parcel in consignment.parcels:
        who = parcel.student.id
        if who in book.problems:
            planned.problems[who] = book.problems[who]
            continue
        address = book.found[who]
        _settle(channel, outbox, who)
        last = outbox.latest(who)
        if last and last.address.casefold() != address.casefold():
            last = None
        if last and last.version == parcel.version and who not in again:
            (planned.done if last.state == "sent" else planned.unconfirmed).append(who)
        else:
            replaces = last is not None and last.version != parcel.version
            letter = wording.letter(parcel, replaces=replaces)
            planned.deliveries.append(Delivery(parcel, address, letter, replaces))
    # Addresses that failed before go last, so that they cannot keep the others waiting again.
    planned.deliveries.sort(key=lambda delivery: outbox.failed_last(delivery.parcel.student.id))
    return planned


def _settle(channel: Channel, outbox: Outbox, student: str) -> bool | None:
    """Whether the student's unconfirmed dispatch arrived, where the channel can tell."""
    last = outbox.latest(student)
    arrived = channel.arrived(last) if last and last.state == "sending" else None
    if last and arrived is not None:
        outbox.record(last, "sent" if arrived else "failed")
    return arrived


def send(deliveries: Sequence[Delivery], channel: Channel, outbox: Outbox) -> Iterator[SendOutcome]:
    """Each student's outcome, as it happens. One who is put off goes to the back of the queue."""
    queue, setbacks = deque((delivery, 1) for delivery in deliveries), 0
    unconfirmed = 0
    while queue:
        delivery, tries = queue.popleft()
        who = delivery.parcel.student.id
        try:
            outcome = _deliver(delivery, channel, outbox)
        except Busy as error:
            if setbacks == len(PAUSES):
                raise Stopped(f"The server keeps putting messages off: {error}.") from error
            if tries < MOST_TRIES:
                queue.append((delivery, tries + 1))
                sleep(PAUSES[setbacks])
            else:
                yield SendOutcome(who, f"put off {tries} times: {error}")
            setbacks += 1
        else:
            setbacks = 0
            yield outcome
            unconfirmed = unconfirmed + 1 if outcome.unconfirmed else 0
            if unconfirmed == MOST_UNCONFIRMED_IN_A_ROW:
                raise Stopped("The server keeps hanging up without confirming messages.")


def _deliver(delivery: Delivery, channel: Channel, outbox: Outbox) -> SendOutcome:
    parcel, who = delivery.parcel, delivery.parcel.student.id
    dispatch = outbox.opening(parcel, delivery.address)

    def committing(receipt: str) -> None:
        nonlocal dispatch
        dispatch = structs.replace(dispatch, receipt=receipt)
        outbox.record(dispatch, "sending")

    try:
        channel.deliver(parcel, delivery.address, delivery.letter, committing)
    except Refused as error:
        outbox.record(dispatch, "failed")
        return SendOutcome(who, str(error))
    except (Busy, Stopped):
        outbox.record(dispatch, "failed")
        raise
    except Unconfirmed as error:
        sleep(PAUSES[2])  # The server may still be working on it.
        arrived = _settle(channel, outbox, who)
        if arrived is False:
            raise Busy(str(error)) from error
        return SendOutcome(who) if arrived else SendOutcome(who, str(error), unconfirmed=True)
    outbox.record(dispatch, "sent")
    return SendOutcome(who)
