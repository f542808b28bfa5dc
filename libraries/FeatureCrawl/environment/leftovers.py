"""The processes and private folders of runs whose stage's owner was killed."""

import shutil
from pathlib import Path

from FeatureCrawl.adapters import Minted
from FeatureCrawl.environment import messages
from FeatureCrawl.environment.messages import Order, mailbox, receive, receive_all, user_folder
from FeatureCrawl.environment.processes import Identity, end_strays, end_trees
from FeatureCrawl.environment.server import end_server

PREFIX = "run-"


def end_watched(private: Path, runner: Identity) -> None:
    watched = receive_all(mailbox(private), messages.WATCHED, Identity)
    end_trees((each.process() for each in watched), grace=1)
    if not runner.alive():
        end_strays(runner)


def clear_dead_runs(config: str) -> list[Minted]:
    """End what they left running. Gives the sessions that runs of this config had minted."""
    sessions = []
    for private in user_folder().glob(f"{PREFIX}*"):
        box = mailbox(private)
        order, owner = receive(box / messages.ORDER, Order), receive(box / messages.OWNER, Identity)
        if order is None or (owner or order.runner).alive():
            continue
        end_server(receive(box / messages.SERVER, Identity), private.name)
        if not order.runner.alive():
            end_watched(private, order.runner)
            if order.config == config:
                sessions += receive_all(box, messages.SESSION, Minted)
            shutil.rmtree(private, ignore_errors=True)
    return sessions
