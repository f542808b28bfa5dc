"""A Robot listener that injects response mutants into a browser that the user's suite opens by itself."""

from pathlib import Path
from typing import Any

from robot.libraries.BuiltIn import BuiltIn

from FeatureCrawl.browser.driver import inject_into_own_browser

ROBOT_LISTENER_API_VERSION = 3


def start_library_keyword(_: Any, keyword: Any, __: Any) -> None:
    """`New Page` may also load an address, so the browser is watched before it runs."""
    if keyword.name == "New Page" and keyword.owner.real_name == "Browser":
        inject_into_own_browser(keyword.owner.instance, Path(BuiltIn().get_variable_value("$MUTANT")))
