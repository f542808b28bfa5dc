"""What is sent, how routes are named, and whose a page is: on small applications in memory."""

import json

import pytest
from FeatureCrawl.access.routes import Routes
from FeatureCrawl.model.observation import Request
from support.in_memory import FORBIDDEN, Explored, cells, links, only
from support.site import Reply, as_json, redirect, table

BOTH = {"root": ["/jobs"], "ann": ["/jobs"]}
NAMES = {1: "Paint the harbour", 2: "Audit the treasury", 3: "Mend the bridge"}


def jobs(anns=(1,), more=lambda user, number: ""):
    """A job's own page is guarded."""

    def listing(user):
        return table(*((f"/jobs/{number}", name) for number, name in NAMES.items() if user == "root" or number in anns))

    def job(number):
        return lambda user: cells(NAMES[number]) + more(user, number) if user == "root" or number in anns else FORBIDDEN

    return {"/jobs": listing} | {f"/jobs/{number}": job(number) for number in NAMES}


def test_pages_of_one_record_are_routes_of_their_own():
    pages = jobs(more=lambda user, number: links(f"/jobs/{number}/history", f"/jobs/{number}/edit"))
    pages |= {
        f"/jobs/{number}/{page}": cells(f"{page} of {number}") for number in NAMES for page in ("history", "edit")
    }
    explored = Explored(pages, BOTH)
    assert [explored.route(f"/jobs/1/{page}") for page in ("history", "edit")] == [
        "/jobs/{id}/history",
        "/jobs/{id}/edit",
    ]


def test_a_name_is_a_record_where_rows_link_to_it_and_the_answers_are_alike():
    people = {"ann": "Ann Lee", "bob": "Bob Ray"}
    pages = {f"/people/{login}": cells(name) for login, name in people.items()}
    pages["/jobs"] = table(*((f"/people/{login}", name) for login, name in people.items())) + links(
        "/help/a", "/help/b"
    )
    explored = Explored(pages | {"/help/a": "<p>First</p>", "/help/b": "<p>Second</p>"}, BOTH)
    assert (explored.route("/people/ann"), explored.route("/help/a")) == ("/people/{id}", "/help/a")


def test_two_links_of_one_row_are_two_pages_of_its_record():
    row = '<tr><td><a href="/jobs/show/{0}">Show</a><a href="/jobs/edit/{0}">Edit</a></td><td>{1}</td></tr>'
    pages = {f"/jobs/{page}/{number}": Reply("", 500) for number in NAMES for page in ("show", "edit")}
    pages["/jobs"] = f"<table>{''.join(row.format(*job) for job in NAMES.items())}</table>"
    explored = Explored(pages, BOTH)
    assert [explored.route(f"/jobs/{page}/1") for page in ("show", "edit")] == ["/jobs/show/{id}", "/jobs/edit/{id}"]


def test_the_rows_of_a_list_are_one_route_though_each_of_them_crashes():
    people = {"/people/ann": "Ann Lee", "/people/bob": "Bob Ray"}
    explored = Explored(dict.fromkeys(people, Reply("", 500)) | {"/jobs": table(*people.items())}, BOTH)
    assert {explored.route(address) for address in people} == {"/people/{id}"}


def test_a_word_chooses_the_page_only_if_the_pages_differ():
    views = {f"/index.php?option={name}": f"<h1>{name}</h1>" for name in ("a", "b")}
    menu = links(*views, "/jobs?state=open", "/jobs?state=shut")
    explored = Explored(views | {"/jobs": f"<h1>Jobs</h1>{menu}", "/jobs?*": "<h1>Jobs</h1>"}, BOTH)
    assert [explored.route(url) for url in ("/index.php?option=a", "/jobs?state=open")] == [
        "/index.php?option=a",
        "/jobs",
    ]


def test_the_fields_that_a_call_asks_for_choose_no_page():
    bodies = (json.dumps({"method": "read", "params": [[1], [field]]}) for field in ("name", "code"))
    calls = [Request("POST", "http://app/rpc", body, {"content-type": "application/json"}) for body in bodies]
    routes = Routes()
    routes.learn_menu(calls)
    assert routes.name(calls[0]) == routes.name(calls[1])


def test_a_link_that_their_own_record_lacks_must_be_refused():
    pages = jobs(more=lambda user, number: links(f"/jobs/{number}/costs") * (user == "root"))
    costs = {
        f"/jobs/{number}/costs": only(["root", "ann"][: 2 if number == 1 else 1], cells(f"{number}4,000"))
        for number in NAMES
    }
    assert Explored(pages | costs, BOTH).ids == {"ann:/jobs/{id}/costs:no_grant"}


def test_a_profile_that_only_its_owner_is_led_to_is_one_question():
    menus = {name: ["/jobs", f"/people/{number}"] for number, name in enumerate(("root", "ann", "bob"))}
    pages = {f"/people/{number}": cells(f"Born in town {number}") for number in range(3)}
    pages["/jobs"] = lambda user: table(("/people/0", "Root"), ("/people/2", "Bob")) * (user == "root")
    assert Explored(pages, menus).ids == {f"{name}:/people/{{id}}:undecided" for name in ("ann", "bob")}


def test_a_name_that_only_filters_a_refused_list_is_no_secret():
    people = {5: "Maria Mendel", 7: "Dana Dvorak"}
    pages = jobs(more=lambda user, number: links(f"/jobs/{number}/tasks", f"/jobs/{number}/report"))
    for job, (number, name) in zip((1, 2), people.items(), strict=True):
        users = ["root", "ann"] if job == 1 else ["root"]
        rows = (f"/jobs/{job}/tasks?person_id={number}", name), (f"/jobs/{job}/tasks?person_id=9{job}", f"Helper {job}")
        pages[f"/jobs/{job}/report"] = only(users, table(*rows))
        pages[f"/jobs/{job}/tasks"] = only(users, cells(f"Tasks of job {job}"))
        pages |= {address: only(users, f"<h1>{label}</h1>{cells(label)}") for address, label in rows}
    pages |= {"/staff": cells('<a href="/staff/7">Porter</a>', "Dana Dvorak"), "/staff/7": cells("Porter")}
    assert Explored(pages, {name: ["/jobs", "/staff"] for name in BOTH}).ids == set()


def test_a_closed_job_that_a_filter_shows_is_theirs():
    def listing(*numbers):
        return table(*((f"/jobs/{number}", NAMES[number]) for number in numbers)) + links("/jobs?closed=1")

    pages = jobs(anns=NAMES) | {"/jobs": lambda user: listing(1, 2, 3) if user == "root" else listing(1, 2)}
    assert Explored(pages | {"/jobs?closed=1": listing(3)}, BOTH).ids == set()


def test_a_label_of_what_they_may_open_is_no_records_name():
    tabs = "<ul>{}</ul>".format(
        "".join(f'<li><a href="/jobs/{{0}}/{name}">{name}</a> 2</li>' for name in ("Time", "Notes"))
    )
    pages = jobs(more=lambda user, number: tabs.format(number))
    for number in NAMES:
        users = ["root", "ann"][: 2 if number == 1 else 1]
        pages |= {f"/jobs/{number}/{name}": only(users, cells(name, f"{number}0 hours")) for name in ("Time", "Notes")}
    assert Explored(pages, BOTH).ids == set()


@pytest.mark.parametrize(("guarded", "ids"), [(True, set()), (False, {"ann:/files/{id}:other_project_record"})])
def test_a_redirect_to_storage_is_judged_by_where_it_leads(guarded, ids):
    pages = jobs(more=lambda user, number: f'<a href="/files/{number}7">Scan</a>')
    for number in NAMES:
        users = ["root", "ann"][: 1 if guarded and number > 1 else 2]
        pages[f"/files/{number}7"] = only(users, redirect(f"http://storage.invalid/scan{number}.pdf?signature=1"))
    explored = Explored(pages, BOTH)
    assert explored.ids == ids
    assert not [address for address in explored.sent if "storage" in address]


def test_a_picture_that_nobody_is_refused_is_no_finding():
    pages = {
        "/jobs": only(["root"], '<img alt="Chart" src="/chart.svg">'),
        "/chart.svg": Reply("<svg>Bars</svg>", kind="image/svg"),
    }
    assert Explored(pages, {"root": ["/jobs"], "ann": []}).ids == set()


@pytest.mark.parametrize(
    ("stem", "check"), [("99f28d81186e14314c8dd72c51c05ea", "undecided"), ("40", "other_project_record")]
)
def test_a_foreign_records_picture_is_a_question_only_if_its_address_cannot_be_guessed(stem, check):
    pages = jobs(more=lambda user, number: f'<img alt="Logo" src="/logos/{stem}{number}">')
    pages |= {f"/logos/{stem}{number}": Reply("PNG" * 50 * number, kind="image/png") for number in NAMES}
    assert Explored(pages, BOTH).ids == {f"ann:/logos/{{id}}:{check}"}


def test_a_link_that_carries_its_owners_key_is_sent_with_the_subjects():
    keys = {"root": "a1b2c3d4e5f6a7b8c9d0aa", "ann": "0f9e8d7c6b5a4f3e2d1cbb"}
    pages = {"/jobs": lambda user: f'<a href="/feed?key={keys[user]}">Feed</a>', "/feed?*": as_json(["News"])}
    sent = {(user, address) for user, address in Explored(pages, BOTH).log if address.startswith("/feed")}
    assert sent == {("anonymous", "/feed"), *((user, f"/feed?key={key}") for user, key in keys.items())}


@pytest.mark.parametrize("answer", [redirect("/jobs"), Reply("OK", kind="text/plain")])
def test_what_answers_as_an_action_is_sent_once(answer):
    rows = "".join(f'<tr><td>{name}</td><td><a href="/x/{n}">Nudge</a></td></tr>' for n, name in NAMES.items())
    explored = Explored({"/jobs": f"<table>{rows}</table>"} | {f"/x/{n}": answer for n in NAMES}, BOTH)
    assert len([address for _, address in explored.log if address.startswith("/x/")]) == 1


def test_to_browse_is_to_follow_only_what_is_known_to_read():
    pages = jobs(more=lambda user, number: links("/cron/nightly")) | {
        "/cron/nightly": "<p>Started the night's work</p>"
    }
    explored = Explored(pages, BOTH, reach="browse")
    assert "/jobs/3" in explored.sent
    assert "/cron/nightly" not in explored.sent
    assert explored.row("/cron/nightly").why_not == "nothing shows that it only reads"


def test_the_last_row_of_a_long_list_is_as_safe_as_the_first():
    row = '<tr><td><a href="/jobs/{0}">Job {0}</a></td><td><a href="/j?n={0}"><img src="/bin.png"></a></td></tr>'
    explored = Explored({"/jobs": f"<table>{''.join(map(row.format, range(300)))}</table>"}, BOTH)
    assert not [address for address in explored.sent if address.startswith("/j?")]
    assert len([address for address in explored.sent if address.startswith("/jobs/")]) == 100


def test_a_calendar_has_a_few_months_and_a_list_all_its_pages():
    class Endless(dict):
        def get(self, address, otherwise=None):
            path, _, number = address.partition("?page=")
            number, rows = int(number or 1), ""
            if path == "/jobs" and number < 9:
                rows = table((f"/jobs/{number}1", f"Job {number}1"), (f"/jobs/{number}2", f"Job {number}2"))
            pager = f'<div class="pagination"><a href="{path}?page={number + 1}">Next</a></div>'
            return rows + pager if path in ("/jobs", "/calendar") else "<p>A page</p>"

        def __ror__(self, other):
            return self

    explored = Explored(Endless(), {"root": ["/jobs", "/calendar"]})
    assert {"/jobs?page=8", "/jobs/82"} <= explored.sent
    assert {address for address in explored.sent if "calendar" in address} == {"/calendar", "/calendar?page=2"}


@pytest.mark.parametrize(("count", "opened"), [(15, 15), (16, 3)])
def test_of_an_index_of_very_many_like_links_a_few_are_followed_and_the_rest_listed(count, opened):
    addresses = [f"/docs/{letter}" for letter in "abcdefghijklmnop"[:count]]
    explored = Explored({"/jobs": links(*addresses)}, BOTH, like_controls=3)
    assert len(explored.sent.intersection(addresses)) == opened
    assert all("limits.like_controls" in explored.row(address).why_not for address in set(addresses) - explored.sent)


def test_a_document_with_very_many_fragments_is_opened_at_a_few_whatever_their_links_look_like():
    tabs = [f"/jobs#/{letter}" for letter in "abcdef"]
    index = links(*(f"/jobs#/part/{letter}" for letter in "ghijklmnopqrst"))
    explored = Explored({"/jobs": f'<div role="tablist">{links(*tabs)}</div>{index}'}, BOTH, "browse", like_controls=3)
    assert sum(explored.row(address).is_sent for address in tabs) == 3


def test_routes_beyond_the_limit_are_listed():
    explored = Explored({"/jobs": links("/a", "/b", "/c")}, {"root": ["/jobs"]}, routes=2)
    assert sorted(explored.row(f"/{name}").why_not for name in "abc") == ["", "", "it is cut by limits.routes"]
