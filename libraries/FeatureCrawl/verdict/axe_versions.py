"""What a budget that was measured with another version of axe-core cannot judge."""

# Those that 4.10 can find broken where 4.12 does not. browser/js/page/posture.js evens out how the two rate a rule.
DIFFERING_RULES = frozenset(
    f"a11y:{rule}"
    for rule in (
        "aria-allowed-attr",
        "aria-prohibited-attr",
        "aria-valid-attr-value",
        "autocomplete-valid",
        "color-contrast",
        "definition-list",
        "html-has-lang",
        "html-lang-valid",
        "html-xml-lang-mismatch",
        "image-redundant-alt",
        "landmark-banner-is-top-level",
        "landmark-contentinfo-is-top-level",
        "landmark-main-is-top-level",
        "landmark-unique",
        "link-in-text-block",
        "region",
        "scrollable-region-focusable",
        "skip-link",
    )
)


def minor_version(version: str) -> str:
    """4.10 of 4.10.2. The last number depends on the Python, and changes no verdict."""
    return ".".join(version.split(".")[:2])
