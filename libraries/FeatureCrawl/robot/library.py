"""The Robot Framework library."""

from robot.api import logger
from robot.api.deco import library

from FeatureCrawl.model import __version__
from FeatureCrawl.robot.keywords.base import crawl_keyword
from FeatureCrawl.robot.keywords.checks import CheckKeywords
from FeatureCrawl.robot.keywords.database import DatabaseKeywords
from FeatureCrawl.robot.keywords.doctor import DoctorKeywords
from FeatureCrawl.robot.keywords.forms import FormKeywords
from FeatureCrawl.robot.keywords.oracle import OracleKeywords
from FeatureCrawl.robot.keywords.repeat import RepeatKeywords
from FeatureCrawl.robot.keywords.sessions import SessionKeywords
from FeatureCrawl.robot.listener import Listener


@library(scope="GLOBAL", version=__version__, doc_format="ROBOT")
class FeatureCrawl(
    CheckKeywords, OracleKeywords, FormKeywords, RepeatKeywords, SessionKeywords, DatabaseKeywords, DoctorKeywords
):
    """Uses a multi-user web application as each of its users, and gives a verdict from a ratchet.

    It drives the Browser library that the suite imports, so Browser's keywords act on the same page.

    = Findings =

    The ``Check …`` keywords record findings. One that finds a fault which ``engineering/known_findings.toml`` does not
    list fails, and the test goes on. When the last test ends, the library's listener gives the verdict and writes the
    reports.

    = Config and options =

    The config is the file in the variable ``${CONFIG}``, or else the nearest ``featurecrawl.toml`` at or above the
    suite or the working directory. Each option of ``featurecrawl run`` is also a variable: ``--only a,b`` is
    ``-v ONLY:a,b``.
    """

    def __init__(self, config: str = "") -> None:
        """Nothing starts until a keyword needs it. ``config`` names the config file, where ``${CONFIG}`` does not."""
        self._listener = self.ROBOT_LIBRARY_LISTENER = Listener(config)

    @crawl_keyword("verdict")
    def await_the_verdict(self) -> None:
        """Makes this test the one that carries the verdict, which the listener gives when the test ends.

        Example:
        | `Await The Verdict` |
        """
        self._listener.result.tags.add("verdict")
        logger.info("The verdict follows when all other work has ended.")
