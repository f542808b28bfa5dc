"""A help desk with one fault of each kind that a report must explain."""

from support.crawling import write_config
from support.site import Reply, Site, as_json, table

SECRET = "Merger with Contoso"
TEAM = """<h1>Team</h1><p id="lead">…</p><button onclick="rota.show()">Show the rota</button>
<script>fetch('/api/team').then(r => r.json()).then(team => lead.textContent = team.lead)</script>"""
PROFILE = """<h1>Profile</h1><input id="phone"> <input id="room">
<video id="welcome" controls></video>"""
SALARIES = "<h1>Payroll</h1><table><tr><td>Ada earns 5100</td></tr><tr><td>Grace earns 4800</td></tr></table>"
REVERSED = "invoice\u202efdp.exe"


def helpdesk():
    site = Site(users=("root", "agent", "viewer"))
    jobs = [("/jobs/1", "Mend the printer"), ("/jobs/2", "Move the archive")]
    site.page("/jobs", lambda asked: "<h1>Jobs</h1>" + table(*jobs[: 1 if asked.user == "viewer" else 2]))
    for url, title in jobs:
        site.route(url, f"<h1>{title}</h1><p>Somebody asked us to {title.lower()} today.</p>")
    site.page("/sla", "<h1>Service levels</h1><script>throw Error('no target set')</script>", users=["root", "agent"])
    site.page("/team", TEAM)
    site.route("/api/team", as_json({"lead": "Ada leads the team", "plans": SECRET, "size": 4}))
    site.page("/profile", PROFILE)
    site.route(
        "/payroll", lambda asked: Reply(site.framed(asked, SALARIES), 200) if asked.user == "root" else refusal()
    )
    site.route(
        "/audit", lambda asked: "<h1>Audit</h1><p>Nine logins</p>" if asked.user == "root" else Reply("Oops", 500)
    )
    site.link("/payroll", users=["root"])
    site.link("/audit", users=["root"])
    site.page("/export", Reply("a,b", headers={"Content-Disposition": "attachment"}, kind="text/csv"), users=["root"])
    site.route("/files", f"<h1>Files</h1><script>throw Error('{REVERSED}')</script>", users=["root"])
    site.link(f"/files?name={REVERSED}", "Files", users=["root"])
    return site


def refusal():
    return Reply(f"<html lang=en><title>No</title><h1>Forbidden</h1><div hidden>{SALARIES}</div>", 403)


def helpdesk_config(folder, site, **tables):
    return write_config(folder, site, personas={"viewer": {"never_sees": [SECRET]}}, **tables)
