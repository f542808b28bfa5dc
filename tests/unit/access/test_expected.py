"""What a persona must be refused, as it is declared or was saved."""

import pytest
from FeatureCrawl.access.expected import Granted, expected_of, unknown_sections
from FeatureCrawl.adapters.base import KnownRecord
from FeatureCrawl.model.entries import SavedRequest
from FeatureCrawl.model.observation import Site
from FeatureCrawl.model.urls import address
from FeatureCrawl.verdict.files import Refusal

SITE = Site("http://app")
SECTIONS = {"keys": "http://app/k"}


def expected(granted, saved=()):
    found = expected_of(granted, saved, SITE, SECTIONS, {"csv": "/csv"})
    return {address(each.request.url): each.check + " saved" * each.saved for each in found}


@pytest.mark.parametrize(
    ("granted", "refused"),
    [
        (Granted(levels={"/pay": 1}), {}),
        (Granted(levels={"/pay": 0}), {"/pay": "no_grant"}),
        (Granted(refused=["/keys"]), {"/keys": "no_grant"}),
        (Granted(levels={"keys": 0}), {"/k": "no_grant"}),
        (Granted(tools=set()), {"/csv": "tool_deeplink:csv"}),
        (Granted(tools={"csv"}), {}),
        (
            Granted(records=[KnownRecord("/o", "/o/1", True), KnownRecord("/o", "/o/2", False)]),
            {"/o/2": "other_project_record"},
        ),
    ],
)
def test_what_is_declared(granted, refused):
    assert expected(granted) == refused


def test_a_saved_route_is_sent_by_its_requests_or_if_it_has_no_variable_part():
    def route(name, *requests):
        return Refusal(persona="ann", section=name, check="no_grant", kind="route", address=name, requests=requests)

    saved = [route("/pay"), route("/jobs/{id}"), route("/files/{id}", SavedRequest("/files/7"))]
    assert expected(Granted(), saved) == {"/pay": "no_grant saved", "/files/7": "no_grant saved"}


def test_a_denied_section_with_no_address_is_unknown():
    assert unknown_sections(Granted(levels={"keys": 0, "wages": 0}), SECTIONS) == ["wages"]
