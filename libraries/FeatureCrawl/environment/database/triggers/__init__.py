"""The triggers that fill the change log, for each kind of database."""

from FeatureCrawl.environment.database.engine import Engine
from FeatureCrawl.environment.database.triggers.base import Triggers
from FeatureCrawl.environment.database.triggers.mysql import MySQLTriggers
from FeatureCrawl.environment.database.triggers.postgresql import PostgreSQLTriggers
from FeatureCrawl.environment.database.triggers.sqlite import SQLiteTriggers
from FeatureCrawl.model.database import Location


def triggers_for(location: Location, engine: Engine) -> Triggers:
    return (SQLiteTriggers if location.path else MySQLTriggers if location.on_mysql else PostgreSQLTriggers)(engine)
