"""Taking out of Robot's outputs what was logged before some worker learned it to be a credential."""

from pathlib import Path

from lxml import etree

from FeatureCrawl.model.redaction import MASK, unmistakable_secrets
from FeatureCrawl.robot.internals import when_output_is_closed
from FeatureCrawl.robot.workers import Runner


def mask_robot_outputs(runner: Runner, own_folder: Path) -> None:
    """In the last worker, once the others have ended and before pabot merges what they wrote."""
    when_output_is_closed(mask_output)
    for path in runner.folder.glob("**/*.xml") if runner.parallel else ():
        if path.parent != own_folder.resolve():
            mask_output(path)


def mask_output(path: Path) -> None:
    content = path.read_bytes()
    secrets = [secret for secret in unmistakable_secrets() if secret.encode(errors="replace") in content]
    if not secrets:
        return

    def masked(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, MASK)
        return text

    try:
        root = etree.fromstring(content, etree.XMLParser(huge_tree=True, resolve_entities=False))
    except etree.XMLSyntaxError:  # Its worker was killed.
        path.write_text(masked(content.decode(errors="replace")), encoding="utf-8")
        return
    for element in root.iter():
        element.text = element.text and masked(element.text)
        if name := element.get("name"):
            element.set("name", masked(name))
    path.write_bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8"))
