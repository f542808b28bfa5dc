"""What a task board shows a user: each page's text, and its forms as plain values."""

from dataclasses import dataclass, field
from html import escape

from FeatureCrawl.model.forms import Field


@dataclass
class Offer:
    """A form of one `kind`. `choices` holds the labels of its options, and `operation` may go in a header."""

    kind: str
    address: str
    label: str
    fields: list = field(default_factory=list)
    hidden: dict = field(default_factory=dict)
    choices: dict = field(default_factory=dict)
    operation: str = ""
    row: str = ""


@dataclass
class Page:
    title: str
    text: str = ""
    offers: list = field(default_factory=list)


def _list(rows):
    cells = "".join(f'<tr><td><a href="{address}">{escape(name)}</a></td><td>Open</td></tr>' for address, name in rows)
    return f"<table><tbody>{cells}</tbody></table>"


def _box(name, is_on):
    return Field(name, "checkbox", "on" if is_on else "", options=("on",))


def _choice(name, value, options, kind="select"):
    return Field(name, kind, value, options=tuple(options), required=kind == "multiple")


class Pages:
    """Each method gives a page, or None if it is refused."""

    def __init__(self, data, rights, dropped):
        self._data, self._rights, self._dropped = data, rights, dropped

    def at(self, path, query):
        data, rights = self._data, self._rights
        match path.strip("/").split("/"):
            case [""]:
                return Page("Home", "<p>Welcome to the board.</p>", [Offer("mood", "/mood", "Save", [Field("mood")])])
            case ["projects"]:
                return self._projects()
            case ["search"]:
                return self._search(query.get("q", ""))
            case ["projects", name] if project := data.named("projects", name):
                return self._project(project) if rights.sees(project) or "new_page" in self._dropped else None
            case ["projects", name, "tasks", task_name] if task := data.named("tasks", task_name):
                project = data.named("projects", name)
                return (
                    self._task(project, task) if rights.sees(project) and task["project_id"] == project["id"] else None
                )
            case ["users"] if rights.is_admin:
                return Page(
                    "Users", _list((f"/users/{user['pub']}", user["name"]) for user in data.sql("SELECT * FROM users"))
                )
            case ["users", name] if rights.is_admin and (user := data.named("users", name)):
                fields = [_choice("role", user["role"], ("admin", "editor", "viewer")), _box("active", user["active"])]
                return Page(f"Account of {user['name']}", "", [Offer("user", f"/users/{name}", "Save", fields)])
        return None

    def _projects(self):
        shows = self._rights.belongs_to if "kept_listed" in self._dropped else self._rights.sees
        rows = [
            (f"/projects/{row['pub']}", row["name"]) for row in self._data.sql("SELECT * FROM projects") if shows(row)
        ]
        form = Offer("project", "/projects", "Create", [Field("name", required=True)])
        return Page("Projects", _list(rows), [form] * self._rights.edits)

    def _search(self, word):
        found = self._data.sql("SELECT * FROM projects WHERE name LIKE ?", f"%{word}%") if word else []
        names = (row["name"] for row in found if self._rights.sees(row) or "new_search" in self._dropped)
        box = '<form role="search"><input type="search" name="q" aria-label="Search"></form>'
        return Page("Search", f"{box}<ul>{''.join(f'<li>{escape(name)}</li>' for name in names)}</ul>")

    def _project(self, project):
        rights, here = self._rights, f"/projects/{project['pub']}"
        tasks = self._data.sql("SELECT * FROM tasks WHERE project_id = ?", project["id"])
        page = Page(project["name"], _list((f"{here}/tasks/{task['pub']}", task["name"]) for task in tasks))
        if rights.edits and not project["locked"] and rights.sees(project):
            page.offers.append(
                Offer("task", "/tasks", "Add", [Field("name", required=True)], {"project": project["pub"]})
            )
            names = {task["pub"]: task["name"] for task in tasks}
            closing = Offer("close", f"{here}/close", "Finish", [_choice("task_ids", "", names, "multiple")], {}, names)
            page.offers += [closing] * bool(tasks)
        if rights.is_admin:
            boxes = [_box("locked", project["locked"]), _box("hidden", project["hidden"])]
            page.offers.append(Offer("settings", f"{here}/settings", "Apply", boxes))
            for member in self._data.sql("SELECT * FROM members WHERE project_id = ?", project["id"]):
                name = self._data.row("users", member["user_id"])["name"]
                page.offers.append(Offer("member", f"/members/{member['pub']}/remove", "Remove", row=name))
        return page

    def _task(self, project, task):
        rights, here = self._rights, f"/projects/{project['pub']}/tasks/{task['pub']}"
        label = self._data.row("labels", task["label_id"])
        notes = self._data.sql("SELECT * FROM notes WHERE task_id = ?", task["id"])
        page = Page(task["name"], "".join(f"<p>{escape(note['name'])}</p>" for note in notes))
        if rights.edits and not project["locked"]:
            labels = {row["pub"]: row["name"] for row in rights.labels()}
            fields = [Field("name", value=task["name"]), _choice("label_id", label["pub"] if label else "", labels)]
            fields += [Field("priority", "number", str(task["priority"]))] * rights.is_admin
            page.offers.append(Offer("edit", here, "Save", fields, {}, labels, "edit"))
            for note in (note for note in notes if rights.is_admin or note["user_id"] == rights.user["id"]):
                page.offers.append(Offer("note", f"/notes/{note['pub']}/delete", "Delete", row=note["name"]))
        if rights.is_admin:
            page.offers += [Offer(verb, here, verb.title(), operation=verb) for verb in ("approve", "remind")]
        return page
