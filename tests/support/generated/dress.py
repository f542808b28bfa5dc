"""The independent ways in which a generated application can differ."""

import base64
import random
import uuid
from dataclasses import dataclass

AXES = {
    "ids": ("numbers", "large numbers", "uuids", "slugs", "codes", "global"),
    "place_of_ids": ("path", "path", "query", "front controller"),
    "lists": ("table", "cards", "items", "grid"),
    "drawn_by": ("server", "server", "server", "rest", "graphql", "json-rpc"),
    "hash_routes": (False, False, True),
    "refusal": ("403", "404", "406", "home", "200"),
    "language": ("en", "de", "ja"),
    "peers": (False, True),
    "tenants": (False, False, True),
    "page_size": (50, 50, 3),
    "minified": (False, True),
    "changing": (False, True),
    "landmarks": (True, True, False),
}


@dataclass(frozen=True)
class Dress:
    """Among `peers` nobody is unrestricted. With `tenants`, a header names whose orders are asked for."""

    seed: int
    ids: str
    place_of_ids: str
    lists: str
    drawn_by: str
    hash_routes: bool
    refusal: str
    language: str
    peers: bool
    tenants: bool
    page_size: int
    minified: bool
    changing: bool
    landmarks: bool

    @property
    def by_script(self):
        return self.drawn_by != "server"

    def id_of(self, kind, number, name):
        chance = random.Random(f"{self.seed} {kind} {number}")
        return {
            "numbers": str(number),
            "large numbers": str(chance.randrange(10_000, 999_999)),
            "uuids": str(uuid.UUID(int=chance.getrandbits(128), version=4)),
            "slugs": name.lower().replace(" ", "-"),
            "codes": "".join(chance.choices("bcdfghjkmnpqrstvwxzBCDFGHJKMNPQRSTVWXZ", k=6)),
            "global": base64.urlsafe_b64encode(f"{kind}:{number}".encode()).decode().rstrip("="),
        }[self.ids]


def dress_of(seed, **fixed):
    chance = random.Random(seed)
    axes = {name: chance.choice(values) for name, values in AXES.items()} | fixed
    by_script = axes["drawn_by"] != "server"
    axes["hash_routes"] &= by_script
    axes["tenants"] &= by_script and axes["peers"]
    return Dress(seed, **axes)
