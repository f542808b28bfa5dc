"""The components of an edit page against the persona's grants."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from FeatureCrawl.checks.registry import Harm, Needs, check
from FeatureCrawl.model.observation import Fault
from FeatureCrawl.model.urls import as_name

_field = partial(check, needs=Needs.PARTS, setting="components.selector")
_field("components", means="An edit page has no field.", advice="Find out why the form is not drawn.")
_field("component_render", means="A field is never drawn.", advice="Mend the code that draws this kind of field.")
_field("component_error", means="A field shows an error.", advice="Read the error, and mend what it reports.")
_field(
    "component_leak",
    means="A user sees a field that is hidden from them.",
    advice="Leave it out on the server.",
    harm=Harm.LEAK,
)
_field(
    "component_level",
    means="A field is shown with more rights than were granted.",
    advice="Apply the grant.",
    harm=Harm.LEAK,
)
_field("component_readonly", means="A read-only field takes input.", advice="Disable it, and refuse it on the server.")


@dataclass(frozen=True)
class Component:
    """A field as it is drawn. `level` is the level at which the page says it shows it, if it says."""

    name: str
    kind: str
    level: int | None = None
    enabled: bool = False
    drawn: bool = True
    error: str | None = None
    handle: int | None = None


def check_components(
    components: list[Component], granted: Mapping[str, int], section_level: int | None
) -> tuple[list[str], list[Fault]]:
    """The checks that ran, and their faults. A component with no grant of its own has the section's level."""
    if not components:
        return ["components"], [Fault("components", "the edit page draws no component")]
    ran, faults = ["components"], []
    for kind in dict.fromkeys(component.kind for component in components):
        ran += [f"component_render:{as_name(kind)}", f"component_error:{as_name(kind)}"]
        of_kind = [component for component in components if component.kind == kind]
        if broken := next((one for one in of_kind if one.error is not None), None):
            faults.append(Fault(ran[-1], f"'{broken.name}' shows an error: {broken.error}", handle=broken.handle))
        elif empty := next((one for one in of_kind if not one.drawn), None):
            faults.append(Fault(ran[-2], f"'{empty.name}' was never drawn", handle=empty.handle))
    for component in components:
        grant = granted.get(component.name, section_level)
        name = as_name(component.name)
        if grant is not None:
            ran += [f"component_leak:{name}", f"component_level:{name}"]
        if grant is not None or component.level is not None:
            ran.append(f"component_readonly:{name}")
        if found := _against_grant(component, grant):
            faults.append(Fault(f"{found[0]}:{name}", f"'{component.name}' {found[1]}", handle=component.handle))
    return ran, faults


def _against_grant(component: Component, grant: int | None) -> tuple[str, str] | None:
    if grant == 0:
        return "component_leak", "is drawn without a grant"
    if grant is not None and (component.level or 0) > grant:
        return "component_level", f"is shown at level {component.level}, but is granted at level {grant}"
    if component.enabled and 1 in (grant, component.level):
        return "component_readonly", "is read-only, but has an enabled input"
    return None
