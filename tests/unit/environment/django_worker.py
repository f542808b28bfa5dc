"""Asks the Django adapter and the served site the same questions. Django can be set up only once in a process."""

import json
import os
import sys
from dataclasses import asdict
from http.client import HTTPConnection
from pathlib import Path

from FeatureCrawl.adapters import load_adapter
from FeatureCrawl.config import Options, load_config
from FeatureCrawl.environment.client import join_stage
from FeatureCrawl.robot.workers import STAGE_OWNER

if __name__ == "__main__":
    config, out = load_config(Path(sys.argv[1])), Path(sys.argv[2])
    stage = join_stage(config, Options(), out, out, os.getpid(), STAGE_OWNER)
    adapter = load_adapter(config, stage.database)
    session = adapter.mint_session("editor")
    stage.keep_session(session)

    def status(path):
        connection = HTTPConnection(stage.url.removeprefix("http://"))
        connection.request("GET", path, headers={"Cookie": f"sessionid={session.cookies['sessionid']}"})
        return connection.getresponse().status

    from django.contrib.auth import authenticate

    said = {
        "log in": [name for name, word in stage.passwords.items() if authenticate(username=name, password=word)],
        "menu": [asdict(entry) for entry in adapter.menu("editor")],
        "sections": {entry.name: status(entry.url) for entry in adapter.sections() if entry.url},
        "levels": adapter.levels("editor"),
        "fields": adapter.field_levels("editor", "archive.record"),
        "records": [(one.own, status(one.url)) for one in adapter.records("editor") if one.section == "archive.record"],
        "routes": adapter.routes(),
        "static": status("/static/admin/css/base.css"),
    }
    adapter.end_session(session)
    said["after the session"] = status("/admin/")
    stage.release()
    print(json.dumps(said))
