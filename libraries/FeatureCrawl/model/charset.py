"""The text of an answer, by the character set that it declares."""

import codecs
import re

_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_IN_HEADER = re.compile(r"""charset\s*=\s*["']?([\w-]+)""", re.I)
_IN_MARKUP = re.compile(r"""<(?:meta\b[^>]*charset|\?xml\b[^>]*encoding)\s*=\s*["']?([\w-]+)""", re.I)
# A browser reads each of these as the wider set that grew out of it.
_WIDER = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "windows-31j": "cp932",
    "euc-kr": "cp949",
    "iso-8859-1": "cp1252",
}


def decoded(body: bytes, content_type: str) -> str:
    """A byte order mark counts first, then the header, then the markup. UTF-8 stands for one that is unknown."""
    markup = body[:2048].decode("latin-1") if "html" in content_type or "xml" in content_type else ""
    declared = _IN_HEADER.search(content_type) or _IN_MARKUP.search(markup)
    name = declared[1].lower() if declared else "utf-8"
    name = next((marked for mark, marked in _MARKS.items() if body.startswith(mark)), _WIDER.get(name, name))
    try:
        return body.decode(name, errors="replace")
    except (LookupError, UnicodeError):
        return body.decode(errors="replace")
