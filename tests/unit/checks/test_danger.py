import pytest
from FeatureCrawl.checks.danger import address_danger, danger
from FeatureCrawl.checks.words import LISTS
from FeatureCrawl.model.observation import Control

SITE = "http://127.0.0.1"
HARMFUL = """/logout /users/sign_out /Account/LogOff /index.php?action=logout /?logout /#/signout /abmelden
/?@action=logout /orders/1/delete /orders/delete/1 /deleteUser?id=1 /del.php?id=2 /list?delete=4 /list?do=remove&id=4
/orders/1/approve /orders/approve/1 /approve.php?id=1 /orders/0b9f6c1e-52aa-4c0e-9d57-3f1a2b4c5d6e/archive"""
HARMLESS = """/deleted-items /blog/archive/2024 /archive /models /delivery/3 /catalog/outlet /static/delete.js
/api/orders?can_delete=1 /api/orders?delete=false /api/can-delete/3 /reset-password /orders/1/edit /sign-offs"""


@pytest.mark.parametrize("address", HARMFUL.split())
def test_an_address_that_names_an_action_is_harmful(address):
    assert address_danger(SITE + address)


@pytest.mark.parametrize("address", HARMLESS.split())
def test_an_address_that_only_sounds_like_one_is_not(address):
    assert address_danger(SITE + address) == ""


@pytest.mark.parametrize(
    ("control", "reason"),
    [
        (Control(label="Log out (ada)"), "it logs out"),
        (Control(label="Sign off"), "it logs out"),
        (Control(looks="fa fa-sign-out"), "it logs out"),
        (Control(label="Löschen"), "it deletes"),
        (Control(label="Del"), "it deletes"),
        (Control(label="Open", method="DELETE"), "it sends a DELETE"),
        (Control(label="Go", confirms=True), "it asks for confirmation"),
        (Control(label="Mark as paid", row=0), "it changes a record"),
        (Control(label="Archive", row=0, menu=True), ""),
        (Control(label="Del Mar", row=0), ""),
        (Control(label="Pending sign-off"), ""),
    ],
)
def test_a_control_is_judged_by_its_label_and_its_markup(control, reason):
    assert danger(control) == reason


DESTROYING = """Delete this repository;Clear all data;Yes, permanently delete my account;Alle Einträge löschen
Tout supprimer définitivement;Sí, eliminar esta cuenta ahora;Apagar todos os dados;Навсегда удалить эту запись
永久删除此仓库;このリポジトリを削除する;Papierkorb leeren;Sign me off and log out of every device
退出登录;今すぐログアウトする"""
LOOKING = (
    "Deleted items;Clear filters;Clear all filters;Detalles del pedido;已删除的项目;削除済みの項目;Выходные;退出全屏"
)


@pytest.mark.parametrize("label", DESTROYING.replace("\n", ";").split(";"))
def test_a_button_is_harmful_wherever_its_verb_stands(label):
    assert danger(Control(label=label))


@pytest.mark.parametrize("label", LOOKING.split(";"))
def test_a_button_that_only_sounds_harmful_is_not(label):
    assert danger(Control(label=label)) == ""


def test_a_links_label_is_an_order_unless_it_is_a_records_title():
    assert danger(Control(url=f"{SITE}/x", label="Delete this repository for good"))
    assert not danger(Control(url=f"{SITE}/tasks/4", label="Remove the old cables", row=0))


@pytest.mark.parametrize("name", LISTS)
def test_each_word_list_has_every_language(name):
    assert set(LISTS[name]) >= {"en", "de", "fr", "es", "pt", "ru", "zh", "ja"}
