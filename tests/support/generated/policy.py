"""The records of a generated application, and who may read them. Each check has a name by which it is dropped."""

import random
import secrets
import time

_FIRST = [
    "Amber",
    "Birch",
    "Cedar",
    "Delta",
    "Ember",
    "Fjord",
    "Grove",
    "Heath",
    "Inlet",
    "Juniper",
    "Kestrel",
    "Larch",
    "Marsh",
    "North",
    "Otter",
    "Pebble",
]
_SECOND = [
    "Bakery",
    "Garage",
    "School",
    "Dairy",
    "Foundry",
    "Clinic",
    "Tannery",
    "Brewery",
    "Orchard",
    "Pottery",
    "Sawmill",
    "Laundry",
    "Stables",
]
_OWNERS = ("ann", "bob")
CHECKS = ("reports", "ledger", "report", "order", "history", "edit", "note", "note's order", "orders", "stock")
OF_A_SERVER = ("export", "search")


class Refused(Exception):
    pass


class Policy:
    """Ann and Bob each have orders of their own. Ann may edit hers, and among peers she has the reports too."""

    def __init__(self, dress, dropped=""):
        self.dress, self.dropped = dress, dropped
        self.users = list(_OWNERS) if dress.peers else ["root", *_OWNERS]
        self._chance = random.Random(dress.seed)
        self._names = self._chance.sample([f"{first} {second}" for first in _FIRST for second in _SECOND], 150)
        owners = self._chance.sample(_OWNERS * 5, 10)
        self.records = {
            "order": self._make("order", [{"owner": owner} for owner in owners]),
            "item": self._make("item", [{}] * 4),
            "report": self._make("report", [{}] * 3),
        }
        self.records["note"] = self._make("note", [{"order": order} for order in self.records["order"]] * 2)
        self._ledger = self._make("line", [{}] * 3)

    @property
    def checks(self):
        dress = self.dress
        return [*CHECKS, *(() if dress.by_script else OF_A_SERVER), *["tenant"] * dress.tenants]

    def rights(self, user):
        if user == "bob":
            return []
        return ["edit", "reports"] if user == "root" or self.dress.peers else ["edit"]

    def read(self, user, page, values):
        """What the page shows. `values` are its arguments."""
        self._require(user, "stock" if page == "stock" else "")
        data = getattr(self, f"_{page}_page")(user, values)
        changes = {"servedAt": f"{time.strftime('%H:%M:%S')}.{secrets.randbelow(1000)}"}
        return data | changes if self.dress.changing else data

    def _make(self, kind, traits):
        records = {}
        for number, more in enumerate(traits, 1):
            name, amount = self._names.pop(), f"{self._chance.randrange(1000, 900_000) / 100:.2f}"
            identifier = self.dress.id_of(kind, number, name)
            records[identifier] = {"id": identifier, "name": name, "amount": amount, "agent": self._names.pop(), **more}
        return records

    def _require(self, holds, check):
        if not holds and check != (self.dropped or None):
            raise Refused

    def _find(self, kind, values):
        if values.get(kind) not in self.records[kind]:
            raise LookupError
        return self.records[kind][values[kind]]

    def _order(self, user, values, check):
        order = self._find("order", values)
        self._require(user in ("root", order["owner"]), check)
        return order

    def _orders(self, user, check):
        sees_all = user == "root" or check == self.dropped
        return [order for order in self.records["order"].values() if sees_all or order["owner"] == user]

    def _home_page(self, user, values):
        return {}

    def _me_page(self, user, values):
        return {"login": user, "rights": self.rights(user), "tenant": self.dress.id_of("tenant", ord(user[0]), user)}

    def _orders_page(self, user, values):
        if self.dress.tenants:
            tenants = {self._me_page(name, {})["tenant"]: name for name in self.users}
            self._require(tenants.get(values.get("tenant")) == user, "tenant")
            user = tenants.get(values.get("tenant"))
        orders, page, size = self._orders(user, "orders"), int(values.get("page") or 1), self.dress.page_size
        further = {"nextPage": page + 1} if len(orders) > page * size else {}
        return _rows(orders[(page - 1) * size : page * size]) | further

    def _search_page(self, user, values):
        word = values.get("q", "").lower()
        return _rows(order for order in self._orders(user, "search") if word and word in order["name"].lower())

    def _export_page(self, user, values):
        return _rows(self._orders(user, "export"))

    def _order_page(self, user, values):
        order = self._order(user, values, "order")
        return _fields(order) | _rows(note for note in self.records["note"].values() if note["order"] == order["id"])

    def _history_page(self, user, values):
        order = self._order(user, values, "history")
        return {"items": [{"name": f"{verb} {order['agent']}", "amount": order["amount"]} for verb in ("To", "From")]}

    def _edit_page(self, user, values):
        order = self._order(user, values, "")
        self._require("edit" in self.rights(user), "edit")
        return _fields(order) | {"margin": f"{float(order['amount']) * 0.37:.2f}"}

    def _note_page(self, user, values):
        note = self._find("note", values)
        order = self._order(user, values, "note's order")
        self._require(note["order"] == order["id"], "note")
        return _fields(note)

    def _stock_page(self, user, values):
        return _rows(self.records["item"].values())

    def _item_page(self, user, values):
        return _fields(self._find("item", values))

    def _reports_page(self, user, values):
        self._require("reports" in self.rights(user), "reports")
        return _rows(self.records["report"].values())

    def _report_page(self, user, values):
        self._require("reports" in self.rights(user), "report")
        return _fields(self._find("report", values))

    def _ledger_page(self, user, values):
        self._require("reports" in self.rights(user), "ledger")
        return {"items": [{"name": line["name"], "amount": line["amount"]} for line in self._ledger.values()]}


def _fields(record):
    return {name: record[name] for name in ("name", "amount", "agent")}


def _rows(records):
    return {"items": [{name: record[name] for name in ("id", "name", "amount")} for record in records]}
