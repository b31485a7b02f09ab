"""The strings that are marked for translation, found as `makemessages` finds them but without gettext's programs."""

import ast
import re
from pathlib import Path

from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parents[2]
LOCALE = ROOT / "annotation" / "locale"
_MARKERS = {"_", "gettext", "gettext_noop", "gettext_lazy", "ngettext"}
_LITERAL = r"""u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_CALL = re.compile(rf"\b(?:_|n?gettext)\({_LITERAL}(?:, {_LITERAL}, count)?\)")


def marked_strings():
    """Each is a tuple of its singular and, if it has one, its plural."""
    sources = [path.read_text("utf-8") for path in sorted((ROOT / "annotation").rglob("*.py"))]
    for path in sorted((ROOT / "templates").rglob("*.html")):
        sources += _CALL.findall(templatize(path.read_text("utf-8")))
    calls = (node for source in sources for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    marked = (call.args for call in calls if getattr(call.func, "id", "") in _MARKERS)
    strings = (tuple(arg.value for arg in args[:2] if isinstance(arg, ast.Constant)) for args in marked)
    return list(dict.fromkeys(filter(None, strings)))
