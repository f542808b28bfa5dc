"""The pages of a generated application: their addresses, their calls and their markup. `client.js` draws the same."""

import json
import re
from html import escape
from urllib.parse import parse_qsl, quote

READS = ["POST /rpc method=*.get"]
_WORDS = {
    "home": ("Home", "Startseite", "ホーム"),
    "orders": ("Orders", "Aufträge", "注文一覧"),
    "order": ("Order", "Auftrag", "注文"),
    "history": ("History", "Verlauf", "履歴"),
    "edit": ("Edit", "Bearbeiten", "編集"),
    "note": ("Note", "Notiz", "メモ"),
    "stock": ("Stock", "Lager", "在庫"),
    "item": ("Item", "Artikel", "品目"),
    "reports": ("Reports", "Berichte", "報告一覧"),
    "report": ("Report", "Bericht", "報告"),
    "ledger": ("Ledger", "Hauptbuch", "元帳"),
    "search": ("Search", "Suche", "検索"),
    "export": ("As a spreadsheet", "Als Tabelle", "表計算"),
    "name": ("Name", "Name", "名前"),
    "amount": ("Amount", "Betrag", "金額"),
    "agent": ("Agent", "Vertreter", "担当"),
    "margin": ("Margin", "Spanne", "利幅"),
    "next": ("Next", "Weiter", "次へ"),
    "refused": ("This is not yours to see", "Kein Zugriff auf diese Seite", "このページは表示できません"),
    "welcome": ("Welcome to the yard office", "Willkommen im Büro", "事務所へようこそ"),
    "footer": ("All rights reserved by the yard", "Alle Rechte vorbehalten", "無断転載を禁じます"),
}
# Each page's path, the page that its rows open, and its links with the right that each needs.
_PAGES = {
    "home": ("/", "", {}),
    "orders": ("/orders", "order", {"export": ""}),
    "search": ("/search", "order", {}),
    "export": ("/orders-export.csv", "", {}),
    "order": ("/orders/{order}", "note", {"history": "", "edit": "edit"}),
    "history": ("/orders/{order}/history", "", {}),
    "edit": ("/orders/{order}/edit", "", {}),
    "note": ("/orders/{order}/notes/{note}", "", {}),
    "stock": ("/stock", "item", {}),
    "item": ("/stock/{item}", "", {}),
    "reports": ("/reports", "report", {"ledger": ""}),
    "ledger": ("/ledger", "", {}),
    "report": ("/reports/{report}", "", {}),
    "me": ("/me", "", {}),
}
_LISTS = {
    "table": ("<table><thead><tr><th>{name}</th><th>{amount}</th></tr></thead><tbody>{rows}</tbody></table>",
              "<tr><td>{name}</td><td>{amount}</td></tr>"),
    "cards": ('<div class="cards">{rows}</div>', '<div class="card"><h2>{name}</h2><p>{amount}</p></div>'),
    "items": ("<ul>{rows}</ul>", "<li>{name} <small>{amount}</small></li>"),
    "grid": ("<div>{rows}</div>", "<div><span>{amount}</span> <span>{name}</span></div>"),
}  # fmt: skip
_FIELDS = {
    "table": ("<dl>{rows}</dl>", "<dt>{label}</dt><dd>{value}</dd>"),
    "cards": ("<section>{rows}</section>", '<div class="field"><b>{label}</b> <span>{value}</span></div>'),
    "items": ("<ul>{rows}</ul>", "<li>{label}: {value}</li>"),
    "grid": ("<div>{rows}</div>", "<p>{label}: {value}</p>"),
}


def layout_of(dress):
    """All that drawing a page needs, as JSON can hold it."""
    pages = {}
    for page, (path, opens, links) in _PAGES.items():
        links = {name: right for name, right in links.items() if name != "export" or not dress.by_script}
        address = ("/#" if dress.hash_routes else "") + _address(page, path, dress.place_of_ids)
        pages[page] = {"address": address, "call": _call(page, path, dress), "opens": opens, "links": links}
    frame = "<header><nav>{menu}</nav></header><main>{content}</main><footer>{footer}</footer>"
    bare = '<div class="menu">{menu}</div><div class="content">{content}</div><div class="foot">{footer}</div>'
    return {
        "pages": pages,
        "words": {name: words[("en", "de", "ja").index(dress.language)] for name, words in _WORDS.items()},
        "list": _LISTS[dress.lists],
        "fields": _FIELDS[dress.lists],
        "frame": frame if dress.landmarks else bare,
        "tenants": dress.tenants,
        "refusedGoesHome": dress.refusal == "home",
        "searches": not dress.by_script,
    }


def _address(page, path, place_of_ids):
    names = re.findall(r"\{(\w+)\}", path)
    query = "&".join(f"{name}={{{name}}}" for name in names)
    if place_of_ids == "path" or page in ("home", "search"):
        return path
    if place_of_ids == "query":
        return f"/{page}.php?{query}".rstrip("?")
    return f"/index.php?option={page}&{query}".rstrip("&")


def _call(page, path, dress):
    """The method, the address and the body of the request for a page's data."""
    arguments = {name: f"{{{name}}}" for name in re.findall(r"\{(\w+)\}", path)}
    arguments |= {"page": "{page}"} if page == "orders" else {}
    if dress.drawn_by == "graphql":
        query = f"query {page.title()}Page {{ {page} {{ ...all }} }}"
        body = {"operationName": f"{page.title()}Page", "query": query, "variables": arguments}
        return "POST", "/graphql", json.dumps(body)
    if dress.drawn_by == "json-rpc":
        return "POST", "/rpc", json.dumps({"jsonrpc": "2.0", "id": 1, "method": f"{page}.get", "params": arguments})
    address = "/api" + _address(page, path, "path" if dress.place_of_ids == "path" else "query")
    return "GET", address.replace(".php", "") + "?page={page}" * (page == "orders"), ""


def fill(template, values):
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), template)


def match(templates, address):
    """The page whose template fits this address, with its arguments."""
    path, query = address.partition("?")[0], dict(parse_qsl(address.partition("?")[2]))
    for page, template in templates.items():
        pattern = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[^/]+)", re.escape(template.partition("?")[0]))
        fixed = {name: value for name, value in parse_qsl(template.partition("?")[2]) if "{" not in value}
        if (found := re.fullmatch(pattern, path)) and fixed.items() <= query.items():
            return page, query | found.groupdict()
    return "", {}


def draw(layout, me, page, values, data):
    """The body's markup. With no `data`, the page is refused."""
    words, pages = layout["words"], layout["pages"]

    def link(target, label, more=None, ending=""):
        arguments = {name: quote(value) for name, value in (values | (more or {})).items()}
        return f'<a href="{escape(fill(pages[target]["address"], arguments) + ending)}">{escape(label)}</a>'

    sections = ["home", "orders", "stock", *["reports"] * ("reports" in me["rights"])]
    menu = " ".join(link(section, words[section]) for section in sections)
    content = f"<h1>{words['refused']}</h1>" if data is None else _content(layout, me, page, data, link)
    return fill(layout["frame"], {"menu": menu, "content": content, "footer": words["footer"]})


def _content(layout, me, page, data, link):
    words, spec = layout["words"], layout["pages"][page]
    parts = [f"<h1>{words[page]}</h1>", f"<p>{words['welcome']}</p>" * (page == "home")]
    shown = [
        {"label": words[name], "value": data[name]} for name in ("name", "amount", "agent", "margin") if name in data
    ]
    if shown and page == "edit":
        inputs = (fill('<p><label>{label} <input value="{value}"></label></p>', field) for field in shown)
        parts.append(f'<form method="post">{"".join(inputs)}</form>')
    elif shown:
        parts.append(fill(layout["fields"][0], {"rows": "".join(fill(layout["fields"][1], field) for field in shown)}))
    if "items" in data:
        rows = []
        for item in data["items"]:
            name = link(spec["opens"], item["name"], {spec["opens"]: item["id"]}) if spec["opens"] else item["name"]
            rows.append(fill(layout["list"][1], item | {"name": name}))
        parts.append(fill(layout["list"][0], words | {"rows": "".join(rows)}))
    if "nextPage" in data:
        ending = f"{'&' if '?' in spec['address'] else '?'}page={data['nextPage']}"
        parts.append(f"<p>{link(page, words['next'], ending=ending)}</p>")
    offered = (name for name, right in spec["links"].items() if not right or right in me["rights"])
    parts += [f"<p>{link(name, words[name])}</p>" for name in offered]
    if page == "orders" and layout["searches"]:
        parts.append(f'<form action="/search"><label>{words["search"]} <input type="search" name="q"></label></form>')
    return "".join(parts) + (f"<p>{data['servedAt']}</p>" if "servedAt" in data else "")
