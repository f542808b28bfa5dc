"""A few pages in memory, for the planner and the judge to work on without a browser."""

from support.generated.without_browser import BASE, Browser, Line, faults_in, results_of
from support.site import Reply, document, redirect

FORBIDDEN = Reply(document("<h1>Forbidden</h1>"), 403)


def links(*addresses):
    return "".join(f'<p><a href="{address}">{address.rpartition("/")[2].title()}</a></p>' for address in addresses)


def cells(*texts):
    return f"<table><tr>{''.join(f'<td>{text}</td>' for text in texts)}</tr></table>"


def only(users, content):
    return lambda user: content if user in users else FORBIDDEN


class Explored:
    """`pages` holds, by address, HTML, a `Reply`, or a function of the user that gives one. `menus` are by user."""

    def __init__(self, pages, menus, reach="controls", **limits):
        self._pages, self._menus = {"/": "<p>Welcome.</p>"} | pages, menus
        line = Line(self._answer)
        self._outcome = results_of(Browser(line), list(menus), reach, **limits)
        self.log = [(user, request.url.removeprefix(BASE)) for user, request in line.log]
        self.sent = {address for _, address in self.log}
        self.faults = faults_in(self._outcome)
        self.ids = {f"{result.persona}:{result.name.section}:{fault.check}" for result, fault in self.faults}

    def row(self, address):
        return self._outcome.table.rows[f"GET {BASE}{address}"]

    def route(self, address):
        return self._outcome.routes.name(self.row(address).request)

    def _answer(self, user, request):
        address = request.url.removeprefix(BASE)
        if not user:
            return redirect("/login")
        content = self._pages.get(address, self._pages.get(address.partition("?")[0] + "?*", Reply("", 404)))
        content = content(user) if callable(content) else content
        menu = "".join(f'<a href="{item}">{item[1:].title()}</a> ' for item in self._menus[user])
        return Reply(document(content, f"<nav>{menu}</nav>")) if isinstance(content, str) else content
