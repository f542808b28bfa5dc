"""A task board's writes. Each checks the user's rights, and gives the change to make, or None if it is refused."""

from functools import partial


class Changes:
    """`sent` holds a list of values for each field. A change gives the address that it leads to."""

    def __init__(self, data, rights, dropped, sent):
        self._data, self._rights, self._dropped, self._sent = data, rights, dropped, sent

    def of(self, path, operation):
        """The kind of form that the address takes, and the change."""
        data = self._data
        match [*path.strip("/").split("/"), *filter(None, [operation])]:
            case ["projects"]:
                return "project", self._create_project()
            case ["mood"]:
                return "mood", self._rights and partial(
                    self._update, "users", self._rights.user, mood=self._value("mood")
                )
            case _ if not self._rights:
                return "", None
            case ["tasks"]:
                return "task", self._create_task(data.named("projects", self._value("project")))
            case ["projects", name, "close"]:
                return "close", self._close(data.named("projects", name))
            case ["projects", name, "settings"]:
                boxes = {box: bool(self._value(box)) for box in ("locked", "hidden")}
                return "settings", self._as_admin("projects", name, **boxes)
            case ["projects", name, "tasks", task, "edit"]:
                return "edit", self._edit(data.named("projects", name), data.named("tasks", task))
            case ["projects", name, "tasks", task, "approve" | "remind" as verb]:
                return verb, self._act(verb, data.named("projects", name), data.named("tasks", task))
            case ["notes", name, "delete"]:
                return "note", self._delete_note(data.named("notes", name))
            case ["members", name, "remove"]:
                member = self._rights.is_admin and data.named("members", name)
                return "member", member and partial(self._delete, "members", member)
            case ["users", name]:
                return "user", self._as_admin(
                    "users", name, role=self._value("role"), active=bool(self._value("active"))
                )
            case ["api", "tasks", name]:
                return "", self._move(data.named("tasks", name), data.named("projects", self._value("project_id")))
        return "", None

    def _passes(self, check, holds):
        return holds or check in self._dropped

    def _value(self, name):
        return next(iter(self._sent.get(name, ())), "")

    def _is_open(self, project):
        return self._rights.edits and self._rights.sees(project) and self._passes("kept_lock", not project["locked"])

    def _project_of(self, task):
        return self._data.row("projects", task["project_id"])

    def _create_project(self):
        def create():
            project = self._data.insert("projects", name=self._value("name"))
            self._data.insert(
                "members", project_id=project["id"], user_id=self._rights.user["id"] if self._rights else 1
            )
            return f"/projects/{project['pub']}"

        allowed = self._passes("role_create", self._rights.edits) if self._rights else self._passes("visitor", False)
        return create if allowed else None

    def _create_task(self, project):
        def create():
            task = self._data.insert("tasks", name=self._value("name"), project_id=project["id"])
            return f"/projects/{project['pub']}/tasks/{task['pub']}"

        is_foreign = project and self._rights.edits and not self._rights.belongs_to(project)
        return create if self._is_open(project) or (is_foreign and "hidden" in self._dropped) else None

    def _close(self, project):
        tasks = [self._data.named("tasks", name) for name in self._sent.get("task_ids", ())]
        if not self._is_open(project) or not all(tasks):
            return None
        tasks = [task for task in tasks if self._passes("list", task["project_id"] == project["id"])]
        return lambda: ([self._update("tasks", task, state="closed") for task in tasks], f"/projects/{project['pub']}")[
            1
        ]

    def _edit(self, project, task):
        rights, label = self._rights, self._data.named("labels", self._value("label_id"))
        if not (project and task and self._passes("kept_lock", not project["locked"])):
            return None
        allowed = [
            self._passes("role_edit", rights.edits),
            self._passes("path_parent", rights.belongs_to(project)) and (rights.is_admin or not project["hidden"]),
            self._passes("path_child", task["project_id"] == project["id"]),
            self._passes("picker", not label or label in rights.labels() or label["id"] == task["label_id"]),
        ]
        values = {"name": self._value("name"), "label_id": label and label["id"], "saves": task["saves"] + 1}
        if self._value("priority") and self._passes("field", rights.is_admin):
            values["priority"] = int(self._value("priority"))
        return partial(self._update, "tasks", task, **values) if all(allowed) else None

    def _act(self, verb, project, task):
        if not (
            task and self._rights.sees(self._project_of(task)) and self._passes(f"role_{verb}", self._rights.is_admin)
        ):
            return None
        if verb == "remind":
            return lambda: (self._data.insert("reminders", task_id=task["id"]), "/")[1]
        return lambda: (self._data.sql("UPDATE tasks SET approved_at = datetime() WHERE id = ?", task["id"]), "/")[1]

    def _delete_note(self, note):
        if not (note and self._is_open(self._project_of(self._data.row("tasks", note["task_id"])))):
            return None
        is_theirs = self._rights.is_admin or note["user_id"] == self._rights.user["id"]
        return partial(self._delete, "notes", note) if self._passes("row", is_theirs) else None

    def _move(self, task, project):
        if not (task and project and self._rights.edits):
            return None
        owns_both = self._passes("listed_path", self._is_open(self._project_of(task))) and self._passes(
            "listed_leaf", self._is_open(project)
        )
        return (
            partial(self._update, "tasks", task, name=self._value("name"), project_id=project["id"])
            if owns_both
            else None
        )

    def _as_admin(self, table, name, **values):
        row = self._rights.is_admin and self._data.named(table, name)
        return row and partial(self._update, table, row, **values)

    def _update(self, table, row, **values):
        columns = ", ".join(f"{column} = ?" for column in values)
        self._data.sql(f"UPDATE {table} SET {columns} WHERE id = ?", *values.values(), row["id"])
        return "/"

    def _delete(self, table, row):
        self._data.sql(f"DELETE FROM {table} WHERE id = ?", row["id"])
        return "/"
