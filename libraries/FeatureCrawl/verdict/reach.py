"""How far a run goes."""

from pathlib import Path

from FeatureCrawl.config.base import read_file
from FeatureCrawl.model.coverage import DEPTHS, Depth
from FeatureCrawl.verdict import files
from FeatureCrawl.verdict.files import Inventory


def banked_reach(engineering: Path) -> Depth | None:
    """None if nothing is banked. A bank that names no reach was made at `menu`."""
    if (inventory := engineering / files.INVENTORY).exists():
        return read_file(inventory, Inventory).reach
    return "menu" if (engineering / files.BUDGET).exists() or (engineering / files.ACCESS).exists() else None


def choose_reach(asked: Depth | None, banked: Depth | None, on_test_data: bool) -> tuple[Depth, bool]:
    """The reach, and whether it is shallower than the bank. `writes` must always be asked for."""
    usual: Depth = "controls" if banked == "writes" or (not banked and on_test_data) else banked or "browse"
    reach = asked or usual
    return reach, DEPTHS.index(reach) < DEPTHS.index(banked or "menu")
