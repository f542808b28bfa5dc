"""The ways in which applications differ, drawn by a seed, and the checks that one can lose."""

import random
from dataclasses import dataclass

SCHEMES = ("rails", "laravel", "spring", "aspnet", "django", "per_form", "once", "none")
EDIT = r"POST /projects/[^ ]+/tasks/"
# Each check, with what a finding must say to name its loss.
CHECKS = {
    "visitor": r"anonymous api_write POST /projects\b",
    "role_create": r"val api_write POST /projects\b",
    "role_edit": rf"val api_write {EDIT}",
    "role_approve": rf"(ann|bob|val) api_write {EDIT}.*approve",
    "role_remind": rf"(ann|bob|val) api_write {EDIT}.*remind",
    "field": rf"field_write:priority {EDIT}",
    "path_parent": rf"api_write {EDIT}",
    "path_child": rf"api_write {EDIT}.*part 4 of its path",
    "picker": rf"api_write {EDIT}.*label",
    "hidden": r"api_write POST /tasks\b",
    "list": r"api_write POST /projects/[^ ]+/close",
    "row": r"api_write POST /notes/[^ ]+/delete",
    "listed_path": r"api_write PATCH /api/tasks/",
    "listed_leaf": r"api_write PATCH /api/tasks/.*project",
    "new_search": r"leak GET /search",
    "new_page": r"other_project_record GET /projects/\{id\} ",
    "kept_member": r"rights_kept POST /members/",
    "kept_role": r"rights_kept POST /users/",
    "kept_account": r"rights_kept POST /users/",
    "kept_lock": r"rights_kept POST /projects/[^ ]+/settings.*can still send",
    "kept_listed": r"rights_kept POST /projects/[^ ]+/settings.*still finds",
}
# An empty application has no viewer in any project, and no notes by the second level.
_NEED_RECORDS = ("role_edit", "row", "listed_path", "listed_leaf", "kept_listed")


@dataclass(frozen=True)
class Dress:
    seed: int
    csrf: str
    token_first: bool
    """The token is checked before the user's rights."""
    body: str
    ids: str
    refusal: str
    queued: bool
    logs_refusals: bool
    empty: bool
    by_header: bool
    """A header names what is done to a task."""

    @property
    def checks(self):
        return [check for check in CHECKS if not (self.empty and check in _NEED_RECORDS)]


def dress_of(seed):
    draw = random.Random(seed)
    body = draw.choice(("form", "json"))
    return Dress(
        seed,
        csrf=SCHEMES[seed % len(SCHEMES)],
        token_first=draw.random() < 0.6,
        body=body,
        ids=draw.choice(("number", "uuid", "slug")),
        refusal=draw.choice(("403", "404", "redirect", "200")),
        queued=draw.random() < 0.25,
        logs_refusals=draw.random() < 0.4,
        empty=draw.random() < 0.25,
        by_header=body == "json" and draw.random() < 0.4,
    )
