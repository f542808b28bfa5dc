"""Audit mode's guard: the installation at `--url` must name itself as `--entity`."""

import lxml.etree
import lxml.html
from cssselect import SelectorError

from FeatureCrawl.config import Config, Options
from FeatureCrawl.environment.http import get
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange
from FeatureCrawl.model.urls import absolute
from FeatureCrawl.reading.answer import read_answer


def confirm_entity(config: Config, options: Options) -> None:
    settings = config.audit
    if not (path := settings.entity_url or config.app.health):
        raise CrawlError("An audit must see the installation's name: set app.health or audit.entity_url.")
    answer = get(config, url := absolute(options.url, path), base=options.url)
    if not 200 <= answer.status < 300:
        raise CrawlError(f"{url} answers {answer.status}, so it does not name '{options.entity}': check --url.")
    if settings.entity_header:
        names = {answer.headers.get(settings.entity_header.lower(), "").strip()}
    elif settings.entity_selector:
        names = _selected(answer, settings.entity_selector)
    else:
        names = set(read_answer(answer, config.signals).texts.visible)
    if options.entity not in names:
        raise CrawlError(f"{url} does not name '{options.entity}' as a whole value: check --url and --entity.")


def _selected(answer: Exchange, selector: str) -> set[str]:
    try:
        found = lxml.html.fromstring(answer.text or "<p>").cssselect(selector)
    except (SelectorError, ValueError, lxml.etree.LxmlError) as error:
        raise CrawlError(
            f"audit.entity_selector cannot be applied to {answer.request.url} ({error}): mend it."
        ) from None
    return {
        " ".join(("".join(map(str, element.itertext())) or element.get("content") or "").split()) for element in found
    }
