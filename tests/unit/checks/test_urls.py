import pytest
from FeatureCrawl.model import urls

SITE = "http://127.0.0.1:8000"


@pytest.mark.parametrize(
    ("address", "route"),
    [
        ("/orders/17", "/orders/{id}"),
        ("/orders/17/lines/3/edit", "/orders/{id}/lines/{id}/edit"),
        ("/u/0b9f6c1e-52aa-4c0e-9d57-3f1a2b4c5d6e", "/u/{id}"),
        ("/bills/INV-0042.pdf", "/bills/{id}.pdf"),
        ("/view.php?id=4&_=1712345", "/view.php?id={id}"),
        ("/#model=party&id=3", "/#model=party&id={id}"),
        ("/wizard/step-2", "/wizard/step-2"),
        ("/api/v2/oauth2", "/api/v2/oauth2"),
        ("/a:b,c", "/a%3Ab%2Cc"),
    ],
)
def test_a_route_has_no_ids_and_can_be_part_of_a_findings_id(address, route):
    assert urls.route(SITE + address) == route


@pytest.mark.parametrize(
    ("one", "other"),
    [("/a/", "/a"), ("/%C3%BC", "/ü"), ("/a?csrf_token=x1", "/a"), ("/a#", "/a"), ("/a;jsessionid=F00", "/a")],
)
def test_two_spellings_are_one_page(one, other):
    assert urls.identity(SITE + one) == urls.identity("http://localhost:9" + other)


@pytest.mark.parametrize(
    "moment", ["at=2031-05-04T06%3A39%3A59.5Z", "at=2031-05-04+06:39", "from=1900000000123", "created_after=1900000000"]
)
def test_a_moment_is_no_part_of_a_page(moment):
    assert urls.identity(f"{SITE}/runs?{moment}&state=failed") == "/runs?state=failed"


@pytest.mark.parametrize("query", ["id=1900000000", "photo=1900000000", "to=19000000001", "day=2031-05-04"])
def test_a_number_or_a_day_is_part_of_a_page(query):
    assert urls.identity(f"{SITE}/runs?{query}") == f"/runs?{query}"


def test_a_name_keeps_a_date_only_to_tell_entries_apart():
    places = ["/diary/2031/5/4", "/sales?day=2031-05-04", "/shifts/2031-05-04", "/shifts/2031-05-05"]
    assert urls.section_names(SITE + place for place in places) == ["/diary/{date}", "/sales?day={date}", *places[2:]]


@pytest.mark.parametrize(
    "place",
    ["/locales/en/admin.json?v=3", "/assets/i18n/pt-BR.json", "/api/i18n?lng=de", "/translations/app.fr_CA.json"],
)
def test_a_catalogue_of_translations_is_known(place):
    assert urls.is_catalogue(SITE + place)


@pytest.mark.parametrize(
    "place", ["/api/locales", "/api/translations/5?lang=en", "/messages/17.json", "/en/wages.json", "/messages/to/5"]
)
def test_data_is_no_catalogue(place):
    assert not urls.is_catalogue(SITE + place)


def test_hash_routes_and_queries_are_pages_of_their_own():
    assert len({urls.identity(SITE + rest) for rest in ("/", "/#/a", "/#!/b", "/#model=x", "/?page=a")}) == 5


def test_a_family_keeps_only_the_parameters_that_choose_the_page():
    assert urls.family(f"{SITE}/index.php?month=3&module=calendar&tag=x") == "/index.php?module=calendar"
    assert urls.family(f"{SITE}/shop;sort=name;tab=open/17;client=x") == "/shop;tab=open/{id}"


def test_menu_entries_keep_the_numbers_that_tell_them_apart():
    assert urls.section_names([f"{SITE}/report/1", f"{SITE}/report/2"]) == ["/report/1", "/report/2"]


@pytest.mark.parametrize("path", ["/admin/", "admin/", "/app/admin/"])
def test_a_path_may_repeat_the_prefix_of_the_application(path):
    assert urls.absolute(f"{SITE}/app", path) == f"{SITE}/app/admin/"


@pytest.mark.parametrize(
    ("glob", "address", "expected"),
    [
        ("/admin/reindex*", "/app/admin/reindex?all=1", True),
        ("/admin", "/app/admin/", True),
        ("#/setup*", "/app/#/setup/users", True),
        ("/a?b=[1]", "/app/a?b=[1]", True),
        ("/a?b", "/app/axb", False),
        ("/admin", "/app/administrators", False),
    ],
)
def test_only_the_star_is_special_in_a_glob(glob, address, expected):
    assert urls.matches([glob], SITE + address, f"{SITE}/app") is expected


def test_a_socket_and_a_default_port_have_the_origin_of_their_site():
    assert urls.origin("wss://Example.org:443/live") == urls.origin("https://example.org/") == "https://example.org"


@pytest.mark.parametrize("query", ["sid=2", "sid=20310017", "session_id=17", "token=ETH", "ts=5"])
def test_a_value_that_can_be_guessed_is_no_session(query):
    assert urls.identity(f"{SITE}/show?{query}") == f"/show?{query}"


def test_what_tells_rows_apart_names_a_record_and_what_they_share_does_not():
    pupils = [f"{SITE}/pupil?sid={value}" for value in ("kq7c2m9x4v1b", "zp3n8d5w6r0t")]
    topics = [f"{SITE}/topic?t={number}&sid=kq7c2m9x4v1b" for number in (1, 2)]
    urls.learn_record_parameters(pupils + topics)
    assert (urls.route(pupils[0]), urls.route(topics[0])) == ("/pupil?sid={id}", "/topic?t={id}")
    assert (urls.address_tokens(pupils[0]), urls.address_tokens(topics[0])) == ({}, {"sid": "kq7c2m9x4v1b"})


@pytest.mark.parametrize(
    ("page", "links", "translated"),
    [
        ("/orders", ["/de/orders?page=1", "/de/stock", "/orders", "/me/orders"], ["/de/orders?page=1"]),
        ("/en/orders", ["/pt-BR/orders", "/en/orders"], ["/pt-BR/orders"]),
        ("/", ["/it", "/hr"], []),
        ("/", ["/it", "/fr/"], ["/it", "/fr/"]),
    ],
)
def test_a_page_in_another_language_is_known(page, links, translated):
    assert urls.in_other_languages(page, links) == set(translated)
