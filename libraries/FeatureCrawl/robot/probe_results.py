"""Writing a result of the test of permissions into the run record."""

from FeatureCrawl.access.results import Result
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.entries import PageId
from FeatureCrawl.store.recorder import Camera, Recorder


def record_result(recorder: Recorder, result: Result, camera: Camera | None = None) -> None:
    name, page = result.name, PageId(result.persona, result.name.section, "oracle")
    probe = f"{name.check} {result.probe}"
    if result.state == "open":
        recorder.add_countables(Countable("probes", result.persona, probe, "done", result.url))
    elif result.state == "left":
        recorder.add_countables(Countable("probes", result.persona, probe, "left", result.url, result.detail))
        recorder.unchecked(result.detail, result.persona, name.section, "oracle", name.check.partition(":")[0])
    else:
        requests = result.requests if name.kind == "route" else ()
        said = result.state, result.detail, result.proof, requests
        recorder.access(page, name.check, name.kind, result.url, result.probe, *said)
        recorder.checked(page, ["access_gained"] if result.is_saved else [])
    recorder.faults(page, result.faults, result.url, camera, "" if name.of_the_menu else result.origin)
