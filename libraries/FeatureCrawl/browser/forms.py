"""Reading and filling the forms of a tab's page."""

import base64
from collections.abc import Callable
from typing import Any

from FeatureCrawl.model.forms import Drawn, Field, Form, Notices, Upload
from FeatureCrawl.model.observation import Control


class Forms:
    def __init__(self, probe: Callable[..., Any]) -> None:
        self._probe = probe

    def read(self) -> list[Form]:
        return [_form_from(found) for found in self._probe("forms")]

    def drawn(self) -> Drawn:
        """The forms, with the buttons and links that show beyond the page's surroundings."""
        found = self._probe("drawn")
        actions = (Form("", button=Control(**action["button"]), row=action["row"]) for action in found["actions"])
        return Drawn(tuple(map(_form_from, found["forms"])), tuple(actions), frozenset(found["parts"]))

    def notices(self) -> Notices:
        found = self._probe("notices")
        return Notices(tuple(found["bad"]), tuple(found["good"]))

    def fill(self, field: Field, value: str | Upload) -> bool:
        """False if the field is gone, or no longer takes input."""
        if isinstance(value, str):
            return bool(self._probe("fill", field.handle, value, None))
        file = {"name": value.name, "type": value.type, "content": base64.b64encode(value.content).decode()}
        return bool(self._probe("fill", field.handle, "", file))

    def choice(self, picker: Field) -> int | None:
        """The handle of an option of the open picker."""
        handle: int | None = self._probe("choice", picker.value)
        return handle


def _form_from(found: dict[str, Any]) -> Form:
    fields = tuple(Field(**{**field, "options": tuple(field["options"])}) for field in found["fields"])
    return Form(**{**found, "fields": fields, "button": Control(**found["button"]) if found["button"] else None})
