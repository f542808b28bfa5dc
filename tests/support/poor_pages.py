"""Pages on which versions of axe-core disagree, and one on which they agree."""

from support.site import Site

PAGES = {
    "unnamed-button": "<button></button>",
    "no-zoom": '<meta name="viewport" content="width=device-width, user-scalable=no">',
    "inner-aside": "<aside>See also</aside>",
    "readonly-field": '<label>Code <input readonly autocomplete="nope"></label>',
    "loud-alert": '<input title="Age" aria-invalid="true" aria-errormessage="e"><p id="e" role="ALERT">Too low</p>',
    "padded-box": '<div style="overflow:auto;height:40px"><p style="margin:0 0 90px">Short</p></div>',
    "panel-in-a-button": '<div role="button" tabindex="0">Open <p role="tabpanel" tabindex="0">Text</p></div>',
    "formula": '<img role="math" alt="x squared" width="30" height="30">',
}


def poor_site(**more):
    site = Site(["root"])
    for name, markup in (PAGES | more).items():
        site.page(f"/{name}", f"<h1>{name}</h1><p>Three are open.</p>{markup}")
    return site
