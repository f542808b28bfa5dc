"""Routes that a file or an address lists: OpenAPI, plain lines, or the output of `rails routes` or `flask routes`."""

from FeatureCrawl.listed.route import ListedRoute
from FeatureCrawl.listed.sources import routes_in, routes_of_files, routes_of_lines

__all__ = ["ListedRoute", "routes_in", "routes_of_files", "routes_of_lines"]
