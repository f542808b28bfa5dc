"""The checks of who gets what. The phases that gather their evidence judge them."""

from functools import partial

from FeatureCrawl.checks.registry import Harm, Needs, check

_access = partial(check, needs=Needs.ACCESS)
_CHECK_RIGHTS = "Check the user's rights on the server, not only in the page."
_access("leak", means="A user receives data that is not theirs.", advice="Leave it out of the answer on the server.")
_access("no_grant", means="A user can open a page that they are not offered.", advice=_CHECK_RIGHTS)
_access("other_project_record", means="A user can open someone else's record.", advice="Check whose record it is.")
_access("project_filter", means="A user's list holds someone else's record.", advice="Filter it on the server.")
_access("tool_deeplink", means="A user can open a tool that is not theirs.", advice=_CHECK_RIGHTS)
_access("api_read", means="An API gives a user data that the page denies them.", advice=_CHECK_RIGHTS)
_access(
    "api_write", means="A user can make a change that is not theirs to make.", advice=_CHECK_RIGHTS, harm=Harm.WRITE
)
_access("access_gained", means="A user gets what was refused before.", advice="Refuse it, or edit crawl_access.json.")
_access(
    "crash",
    means="The server crashes where it should refuse.",
    advice="Check the rights first, and answer 403.",
    harm=Harm.BROKEN,
)
_access(
    "undecided",
    means="It is unknown whether a user is refused.",
    advice="Read why, and remove that cause.",
    harm=Harm.DOUBT,
)
_access(
    "grants_disagree",
    means="Two sources disagree on a user's rights.",
    advice="Mend the one that is wrong.",
    harm=Harm.DOUBT,
)
_data = partial(check, needs=Needs.DATABASE)
_data(
    "outcome",
    means="A journey did not have its result.",
    advice="See the step that failed in log.html.",
    harm=Harm.BROKEN,
)
_data("walk_wrote", means="Only looking changed the data.", advice="Mend the page, or set database.expected_changes.")
_data("sweep", means="A test user's row was removed during the run.", advice="Find what deleted it.")
