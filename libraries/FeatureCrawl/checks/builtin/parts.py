"""The checks of panels, tools and menus. The walk judges them as it opens each."""

from functools import partial

from FeatureCrawl.checks.registry import Harm, Needs, check

_part = partial(check, needs=Needs.PARTS)
_tool = partial(_part, setting="tools.selector")
_part("inspector", setting="inspector.panel", means="A panel fails or stays empty.", advice="Mend what fills it.")
_part("orphan", setting="app.adapter", means="A menu entry has lost its parent.", advice="Grant the parent too.")
_tool(
    "tool_offered", means="A user is offered a tool that is not theirs.", advice="Hide it, or grant it.", harm=Harm.LEAK
)
_tool("tool_open", means="A tool opens nothing.", advice="Mend its button.")
_tool("tool_error", means="A tool fails as it opens.", advice="Read the error, and mend what it reports.")
