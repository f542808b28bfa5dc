"""A site whose checks are decorators, for `mutate` to take out. It takes its port and the folder of `support`."""

import sys

sys.path.insert(0, sys.argv[2])
from support.site import Reply, Site, document

site = Site()


def root_only(reason):
    return lambda view: (
        lambda asked: view(asked) if asked.user == "root" else Reply(document(f"<h1>Forbidden</h1>{reason}"), 403)
    )


@root_only(
    "The accounts are closed",
)
def users(_):
    return "<h1>Users</h1><p>The accounts of Ada and Grace</p>"


@root_only("Nothing links to it")
def export(_):
    return "<h1>Export</h1><p>All that we have</p>"


site.page("/orders", "<h1>Orders</h1><p>Two brass lamps</p><script>throw Error('an old fault')</script>")
site.route("/users", users)
site.link("/users", users=["root"])
site.route("/export", export)
site.server = type(site.server)(("127.0.0.1", int(sys.argv[1])), site.server.RequestHandlerClass)
site.server.serve_forever()
