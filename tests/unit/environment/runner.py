"""Stands in for robot: joins the stage, says what it got, and releases it when its input ends."""

import json
import os
import subprocess
import sys
from pathlib import Path

from FeatureCrawl.config import Options, load_config
from FeatureCrawl.environment.client import join_stage
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.robot.workers import STAGE_OWNER

if __name__ == "__main__":
    config, out = load_config(Path(sys.argv[1])), Path(sys.argv[2])
    try:
        stage = join_stage(config, Options(), out, out, int(sys.argv[3]) or os.getpid(), STAGE_OWNER)
    except CrawlError as error:
        print(json.dumps({"error": str(error)}))
        sys.exit(2)
    browser = subprocess.Popen(["sleep", "60"], stdout=subprocess.DEVNULL, start_new_session=True)
    stage.watch(browser.pid)
    said = {"url": stage.url, "passwords": stage.passwords, "private": str(stage.private), "browser": browser.pid}
    print(json.dumps(said), flush=True)
    sys.stdin.read()
    browser.kill()
    stage.release()
