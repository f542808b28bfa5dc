"""The checks of what a form's save does. The reach `writes` gathers their evidence."""

from FeatureCrawl.checks.registry import Harm, Needs, check

check(
    "save_lost",
    needs=Needs.DATABASE,
    means="A save is accepted and does not keep a value.",
    advice="Store the field, or say why it is refused.",
)
check(
    "save_changed",
    needs=Needs.DATABASE,
    means="A save changes what the user did not touch.",
    advice="Write back only what the form holds, as it was read.",
)
check(
    "rights_kept",
    needs=Needs.ACCESS,
    means="A user keeps a right after it was taken away.",
    advice="Read the user's rights afresh for each request, or end their sessions when those change.",
    harm=Harm.WRITE,
)
check(
    "field_write",
    needs=Needs.ACCESS,
    means="A user can write a field that they are not offered.",
    advice="Accept on the server only the fields that this user may set.",
    harm=Harm.WRITE,
)
