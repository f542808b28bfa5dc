"""What people do with the reports of real runs."""

import shlex
import shutil
from urllib.parse import urlencode

import pytest
from robot.api import ExecutionResult
from support.crawling import crawl, run, write_config
from support.helpdesk import SECRET, helpdesk_config
from support.site import Reply, Site

REFUSAL = "viewer:/payroll:oracle:leak"


def at(finding):
    return f"#findings?{urlencode({'id': finding})}"


def behind_the_button(done):
    return next(one for one in done.report["findings"] if one["steps"] and one["persona"] == "viewer")


def test_each_fault_shows_once_in_plain_words_the_worst_first(reader, red):
    reader.open(red.out)
    assert reader.each(".kind h3") == ["Open to the wrong user", "Broken pages and tasks", "Page quality"]
    headlines = reader.each(".group h4")
    assert "red viewer can open someone else's record: /jobs/2" in headlines[:3]
    assert headlines.count("red A script crashed: /sla") == 1
    assert reader.each('.group:has([data-id="root:/sla:area:js_error"]) summary') == ["agent at /sla", "root at /sla"]
    assert not any(one in reader.text(".banner") for one in red.ids)
    assert red.said.index("viewer can open someone else's record") < red.said.index("viewer:/jobs:oracle:")


def test_a_finding_is_sent_by_its_address(reader, red):
    reader.open(red.out).click(f'[data-id="{REFUSAL}"] summary')
    reader.click(f'[data-id="{REFUSAL}"] >> text=Link to this finding')
    reader.open(red.out, reader.place)
    assert reader.each(".finding[open]", "each.dataset.id") == [REFUSAL]
    assert 0 < reader.ask("document.activeElement.getBoundingClientRect().top") < 740
    assert "This run has no finding gone" in reader.open(red.out, at("gone")).text("id=shown")


def test_a_filter_survives_sending_reload_and_back(reader, red):
    everything = reader.open(red.out).findings
    reader.choose("persona", "agent")
    of_agent = reader.findings
    assert {"agent:/sla:area:js_error", "agent:/audit:oracle:crash"} < set(of_agent) < set(everything)
    reader.type("[name=text]", "AGENT /sla")
    reader.browser.reload()
    assert (reader.findings, reader.text("[name=text]")) == (["agent:/sla:area:js_error"], "AGENT /sla")
    sent = reader.place
    reader.browser.go_back()
    assert (reader.findings, reader.text("[name=text]")) == (of_agent, "")
    reader.browser.go_back()
    assert reader.findings == everything
    assert reader.open(red.out, sent).findings == ["agent:/sla:area:js_error"]
    assert reader.open(red.out, "#findings?text=page").findings == []


def test_a_link_keeps_the_filters_and_back_keeps_what_was_open(reader, red):
    other = "viewer:/team:area:leak"
    reader.open(red.out, "#findings?persona=viewer").click(f'[data-id="{other}"] summary')
    reader.click(f'[data-id="{other}"] >> text=Link to this finding')
    assert reader.place.startswith("#findings?persona=viewer&id=viewer")
    reader.click(f'[data-id="{REFUSAL}"] summary')
    reader.click(f'[data-id="{REFUSAL}"] >> text=Its test in the log')
    reader.browser.go_back()
    assert sorted(reader.each(".finding[open]", "each.dataset.id")) == [REFUSAL, other]
    reader.browser.go_back()
    assert reader.each(".finding[open]", "each.dataset.id") == [other]


def test_a_picture_enlarges(reader, red):
    reader.open(red.out, at(REFUSAL)).click(".named .picture")
    small, large = reader.each(".named img, #enlarged img", "each.offsetWidth")
    assert large > 1.5 * small
    reader.press("Escape")
    assert reader.each("dialog[open]") == []


def test_the_grid_shows_findings(reader, red):
    reader.open(red.out)
    assert reader.each(".grid thead th")[1:] == ["root", "agent", "viewer", "logged out"]
    assert reader.row("page /sla") == ["broken", "broken", "refused", "refused"]
    assert reader.row("page /team") == ["allowed", "allowed", "leak", "refused"]
    assert reader.row("page /payroll") == ["allowed", "leak", "leak", "refused"]
    assert reader.row("page /audit") == ["allowed", "broken", "broken", "refused"]
    assert reader.row("record /jobs/2")[::2] == ["allowed", "got in"]


@pytest.mark.parametrize(
    ("row", "column", "proof"),
    [
        ("page /payroll", 3, ["GET /payroll", "403", " earns ", "body of a refusal", "Belongs to\nroot"]),
        ("page /team", 3, ["GET /api/team", "200", f'"plans": "{SECRET}"', "Belongs to\nroot"]),
        ("page /payroll", 4, ["GET /payroll", "302", "refused: sent to log in"]),
        ("page /payroll", 1, ["GET /payroll", "200", "Their own pages offer it"]),
    ],
)
def test_a_cell_leads_to_its_proof(reader, red, row, column, proof):
    reader.open(red.out).click(f'tr[data-row="{row}"] td:nth-of-type({column})')
    said = reader.open(red.out, reader.place).text("id=proof")
    assert [part for part in proof if part not in said] == [], said


def test_a_proof_leads_to_its_finding_and_back(reader, red):
    reader.open(red.out, "#access?row=page+/payroll&user=viewer").click("#proof h3 a")
    assert (reader.each("dialog[open]"), reader.each(".named", "each.dataset.id")) == ([], [REFUSAL])
    reader.browser.go_back()
    assert reader.text("#proof h2") == "viewer at /payroll: leak"


def test_an_accessibility_fault_has_all_that_mending_it_takes(reader, red):
    reader.open(red.out, at("agent:/profile:area:a11y:label"))
    assert reader.each("#posture summary") == ["/profile as agent, root, viewer"]
    assert reader.each(".named .elements pre") == ['<input id="phone">', '<input id="room">']
    assert "explicit <label>" in reader.text(".named")
    assert "/label" in reader.each("#posture a[rel]", "each.href")[0]
    marked = """{
        const image = document.querySelector('.named img');
        await image.decode();
        const pen = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext('2d');
        pen.drawImage(image, 0, 0);
        const { data } = pen.getImageData(0, 0, image.naturalWidth, image.naturalHeight);
        return data.filter((red, at) => at % 4 === 0 && red > 170 && data[at + 1] < 80).length }"""
    assert reader.ask(marked) > 1000
    assert {"label", "button-name"} < set(reader.each("#rules code")[1].split(", "))
    assert '<video id="welcome"' in reader.each("#for-a-person pre")[0]


def test_coverage_opens_on_what_was_not_done(reader, red):
    reader.open(red.out)
    for kind in ("routes", "controls", "probes"):
        figures = red.report["coverage"][kind]
        assert f"{figures['done']} of {figures['found']} {kind}" in reader.text(f"id={kind}")
        assert reader.bar(f"#{kind}") == [pytest.approx(100 * figures["done"] / figures["found"], abs=1)]
        assert len(reader.each(f"#{kind} li")) == figures["found"] - figures["done"]


def test_the_step_that_found_a_fault_is_red_and_later_checks_run(red):
    tests = list(ExecutionResult(red.out / "output.xml").suite.all_tests)
    inspect = next(test for test in tests if test.name == "agent: /sla").body[0]
    assert inspect.args == ("agent: /sla",)
    assert [(step.name, step.args, step.status) for step in inspect.body[:4]] == [
        ("Open List Of", ("agent: /sla",), "PASS"),
        ("Check Page Health", ("/sla",), "FAIL"),
        ("Check Tools", ("/sla",), "PASS"),
        ("Check Posture", ("/sla",), "PASS"),
    ]
    idle = next(test for test in tests if test.name == "agent: every address" and "oracle" in test.tags)
    assert (idle.status, idle.message.partition(":")[0]) == ("SKIP", "Nothing was checked")
    assert not any("without a finding" in reason for reason in red.report["reasons"])


def there_and_back(reader, out, finding, test):
    reader.open(out, at(finding)).click(".named >> text=Its test in the log")
    shown = f"id={reader.place[1:]}"
    assert reader.text(f"{shown} >> .name >> nth=0") == test
    reader.click(f'{shown} >> a:text-is("{finding}")')
    assert reader.text(".named code >> nth=-1") == finding


def test_report_and_log_link_to_the_very_test(reader, red):
    there_and_back(reader, red.out, REFUSAL, "viewer: /payroll")
    reader.open(red.out, file="log.html").click("text=Findings, access and coverage")
    assert reader.text(".banner h1") == "Red"


def test_a_direction_override_is_shown_in_every_output(red):
    for path in (
        *red.out.glob("crawl_report.*"),
        red.out / "crawl_summary.md",
        red.out / "crawl_access.csv",
        red.out / "output.xml",
    ):
        text = path.read_text(encoding="utf-8")
        assert ("\u202e" in text, "u202efdp.exe" in text) == (False, True), path.name


def test_the_command_and_the_robot_test_repeat_a_finding_in_another_folder(reader, red, tmp_path):
    shutil.copy(red.out.parent / "featurecrawl.toml", tmp_path)
    pressed = behind_the_button(red)["id"]
    command = reader.open(red.out, at(pressed)).text(".named .command pre")
    assert str(red.out.parent) not in command
    assert pressed in run(*shlex.split(command), cwd=tmp_path).ids

    wanted = [
        pressed,
        REFUSAL,
        "viewer:/jobs:oracle:other_project_record",
        *(one for one in red.ids if "\u202e" in one),
    ]
    pasted = [reader.open(red.out, at(one.replace("\u202e", "\\u202e"))).text(".named .robot pre") for one in wanted]
    assert "Show the rota" in pasted[0]
    tests = (text.partition("*** Test Cases ***")[2] for text in pasted[1:])
    (tmp_path / "finding.robot").write_text("\n".join([pasted[0], *tests]), encoding="utf-8")
    done = run(*shlex.split(pasted[0].splitlines()[0].removeprefix("#")), cwd=tmp_path)
    assert (done.code, set(wanted) - done.ids) == (len(wanted), set()), done.said


@pytest.mark.parametrize(("scheme", "paper"), [("light", "rgb(246, 247, 249)"), ("dark", "rgb(17, 21, 28)")])
def test_it_is_accessible_on_a_phone(reader, red, scheme, paper):
    reader.open(red.out, width=320, scheme=scheme).press("Tab")
    assert reader.text(":focus") == "Verdict"
    reader.ask("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert reader.ask("getComputedStyle(document.body).backgroundColor") == paper
    assert reader.ask("document.documentElement.scrollWidth") <= 320
    assert reader.violations() == []
    reader.click(".grid td.leak >> nth=0")
    assert reader.violations() == []


def test_a_green_run_says_what_it_tolerates_and_what_it_did_not_test(reader, site, tmp_path):
    (tmp_path / "engineering").mkdir()
    (tmp_path / "engineering/known_findings.toml").write_text(
        '[[known]]\nid = "root:/sla:area:js_error"\nreason = "Targets come in May"\n'
        '[[intermittent]]\nid = "agent:/sla:area:js_error"\nreason = "Only on Mondays"\n'
    )
    narrowing = ("--only", "/sla,/profile", "--persona", "root,agent")
    done = crawl(helpdesk_config(tmp_path, site), *narrowing, only_tag="walk")
    assert done.code == 0, done.said
    for said in (reader.open(done.out).text(".banner"), done.said, (done.out / "crawl_summary.md").read_text()):
        for part in ("no permission was tested", "2 known findings are tolerated", "broken on 2 of 4 pages"):
            assert part in said
    assert reader.each(".kind h3")[0] == "Tolerated for now"
    assert "Only on Mondays" in reader.text("id=findings")
    assert reader.bar("#posture") == [50]
    reader.click("[name=red]")
    assert reader.findings == []


def test_an_incomplete_run_says_what_to_do_and_shows_what_stopped_it(reader, site, tmp_path):
    done = crawl(helpdesk_config(tmp_path, site), CRAWL_PASSWORD="not-the-password")
    assert "could not log in" in reader.open(done.out).text(".banner")
    assert "featurecrawl doctor" in reader.text("id=next")
    assert reader.each("#next img", "each.naturalWidth > 1000") == [True]
    reader.click("text=See the step at which it stopped")
    assert reader.text(f"id={reader.place[1:]} >> .name >> nth=0") == "Read The Menus"


def test_merged_shards_link_into_the_merged_log(reader, site, tmp_path):
    config = helpdesk_config(tmp_path, site)
    for number in (1, 2):
        options = ("--shard", f"{number}/2", "--only", "/sla", "--persona", "root,agent")
        crawl(config, *options, out=tmp_path / str(number), only_tag="walk")
    assert run("featurecrawl", "merge", "1", "2", cwd=tmp_path).code == 1
    for persona in ("root", "agent"):
        there_and_back(reader, tmp_path / "merged", f"{persona}:/sla:area:js_error", f"{persona}: /sla")


def test_a_private_audit_shows_its_findings_and_nothing_of_the_pages(reader, tmp_path):
    with Site() as site:
        site.route("/health", Reply("north", headers={"X-Site": "north"}), public=True)
        site.page("/people", "<h1>People</h1><input value=Quillfeather><script>throw Error('Quillfeather')</script>")
        config = write_config(tmp_path, site, app={"health": "/health"}, audit={"requests_per_second": 50})
        audit = ("--audit", "--i-know-this-is-staging", "--url", site.url, "--entity", "north", "--as", "root")
        done = crawl(config, *audit, "--private", only_tag="walk")
    assert "A script crashed: /people" in reader.open(done.out).text(".banner")
    assert "--audit" in reader.each(".command pre")[0]
    assert reader.each("img") == []
    assert "Quillfeather" not in (done.out / "crawl_report.html").read_text(encoding="utf-8")
