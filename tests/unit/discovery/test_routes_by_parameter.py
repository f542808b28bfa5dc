import pytest
from FeatureCrawl.discovery.routes import Routes
from FeatureCrawl.model.survey import Pressable

WIKI = "http://app.test/wiki.php"


@pytest.mark.parametrize(
    ("query", "route"),
    [
        ("id=team:rota&do=edit", "do=edit&id={id}"),
        ("id=team:rota&do=logout&sectok=51ef9a15189b5022c41be", "do=logout&id={id}"),
        ("id=unwritten&do=edit", "do=edit&id={id}"),
        ("id=team:rota", "id=team%3Arota"),
        ("action=show&id=orders", "action=show&id=orders"),
    ],
)
def test_a_name_is_a_record_where_it_also_stands_alone(query, route):
    routes = Routes()
    linked = ("id=team:rota", "id=team:rota&do=edit", "id=team:rota&do=logout", "action=show&id=orders")
    routes.learn(Pressable(url=f"{WIKI}?{one}") for one in linked)
    assert routes.name(f"{WIKI}?{query}") == f"/wiki.php?{route}"
