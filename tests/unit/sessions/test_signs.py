import pytest
from FeatureCrawl.model.observation import Site
from FeatureCrawl.sessions.login import LoginPage
from FeatureCrawl.sessions.signs import LoginSigns

SITE = Site("http://app.test")


@pytest.mark.parametrize(
    ("home", "login", "address", "is_login"),
    [
        ("/", "/login?page=home", "/login/?page=orders", True),
        ("/", "/enter?r=/&next=/", "/enter?r=/orders", True),
        ("/", "/wiki.php?id=start&do=login", "/wiki.php?do=login&id=rota", True),
        ("/", "/wiki.php?id=start&do=login", "/wiki.php?id=start&do=edit", False),
        ("/", "/wiki.php?id=start", "/wiki.php?id=rota", False),
        ("/", "/index.php", "/index.php?module=orders", False),
        ("/index.php", "/index.php?action=login", "/index.php?action=login&back=1", True),
        ("/index.php", "/index.php", "/index.php", False),
    ],
)
def test_one_script_may_serve_the_login_and_every_other_page(home, login, address, is_login):
    signs = LoginSigns(SITE, SITE.url(home), lambda: LoginPage(SITE.url(login)))
    assert signs.is_login_url(SITE.url(address)) is is_login
