"""A Robot listener that injects response mutants into a browser that the user's suite opens by itself."""

import json
from pathlib import Path
from typing import Any

from robot.libraries.BuiltIn import BuiltIn

from FeatureCrawl.browser.driver import guarded_browsers

ROBOT_LISTENER_API_VERSION = 3


def start_library_keyword(_: Any, keyword: Any, __: Any) -> None:
    """`New Page` may also load an address, so the browser is watched before it runs."""
    if keyword.name == "New Page" and keyword.owner.real_name == "Browser":
        library = keyword.owner.instance
        active = [one["id"] for one in library.get_browser_catalog() if one["activeBrowser"]] or [library.new_browser()]
        if active[0] not in guarded_browsers:  # The crawl's own browser changes its answers already.
            mutant = json.loads(Path(BuiltIn().get_variable_value("$MUTANT")).read_text(encoding="utf-8"))
            library.init_js_extension(Path(mutant["module"]))
            library.call_js_keyword("featurecrawlInject", mutant=mutant, browser=None)
