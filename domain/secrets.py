"""Find secrets in text, and redact them before they are stored or shown to a model."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

REDACTED = "[REDACTED]"

# Each pattern starts with a literal, which keeps a scan fast and linear in the length of the text.
TOKENS = re.compile(
    "|".join(
        [
            r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\w+/=\s\\:,.]{0,8000}(?:-----END [A-Z ]{0,40}-----)?",
            r"sk-(?<![\w-]...)(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}",
            r"[sr]k_(?:live|test)_\w{16,}",
            r"whsec_\w{20,}",
            r"gh[pousr]_\w{30,}",
            r"github_pat_\w{30,}",
            r"glpat-[\w-]{20,}",
            r"xox[abeprs]-[\w-]{10,}",
            r"hooks\.slack\.com/services/[\w/]{20,}",
            r"A[KS]IA[A-Z0-9]{16}\b",
            r"AIza[\w-]{35}",
            r"ya29\.[\w-]{20,}",
            r"hf_[A-Za-z0-9]{30,}",
            r"gsk_[A-Za-z0-9]{30,}",
            r"npm_[A-Za-z0-9]{30,}",
            r"pypi-AgE[\w-]{30,}",
            r"lsv2_\w{30,}",
            r"nvapi-[\w-]{30,}",
            r"SG\.[\w-]{20,}\.[\w-]{20,}",
            r"eyJ(?<![\w-]...)[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]{8,}",
        ]
    )
)
_NAME = (
    r"pass(?:word|wd|phrase)|secret(?:[_ -]?(?:access[_-]?)?key)?|(?:api|access|private|account)[_ -]?key"
    r"|(?<!page)(?<!page_)(?<!next)(?<!next_)(?<!max_)token|credentials?|authorization|cookie"
)
_SECRET_NAME = re.compile(rf"(?:{_NAME}|(?:^|_)(?:pwd|pass))$", re.IGNORECASE)
_VALUE = (
    r"""(?P<value>(?<=")[^"\\\n]{1,500}(?=\\?")|(?<=')[^'\n]{1,500}(?=')"""
    r"""|[^\s"'\\,;&<>{}()\[\]$`][^\s"'\\,;&`]{2,})"""
)
_LABELLED = [
    (hints, re.compile(pattern, re.IGNORECASE))
    for hints, pattern in [
        (("bearer", "basic"), r"(?:bearer|basic) +(?P<value>(?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{8,})"),
        (("://",), r"://[^\s:/@]{0,200}:(?P<value>[^\s/]{1,200})@"),
        (("cookie",), r"cookie: *(?P<value>[\w-]{1,100}=[^\n\"']+)"),
        (
            ("pass", "secret", "key", "token", "credential", "authorization"),
            rf"""(?:(?:{_NAME})\\?["']? {{0,3}}(?::|=>?) {{0,3}}|--(?:{_NAME}) )\\?["']?"""
            rf"(?!bearer|basic|\[REDACTED){_VALUE}",
        ),
        (
            ("pass", "secret", "key", "token"),
            rf"""(?:{_NAME}) is:? ["'`]?(?P<value>(?=[^\s]{{0,50}}[\d!@#$%^*_])[^\s"'`]{{5,}})""",
        ),
    ]
]
_MIN_KNOWN_CHARS = 8


class Redactor:
    """Removes known token formats, labelled values, the given exact values, and what `scanner` finds."""

    def __init__(self, known: Iterable[str] = (), scanner: Callable[[str], Iterable[str]] | None = None) -> None:
        self._known = sorted({value for value in known if len(value) >= _MIN_KNOWN_CHARS}, key=len, reverse=True)
        self._scanner = scanner

    def tokens(self, text: str) -> str:
        """Only what is surely a secret. Instructions are full of lines such as `api_key = settings.key`."""
        # No database stores NUL or half of a surrogate pair, and tool output holds both.
        text = text.encode(errors="replace").decode().replace("\x00", "")
        for value in (*self._known, *filter(None, self._scanner(text) if self._scanner else ())):
            text = text.replace(value, REDACTED)
        return TOKENS.sub(REDACTED, text)

    def text(self, text: str) -> str:
        text = self.tokens(text)
        lowered = text.lower()
        for hints, pattern in _LABELLED:
            if any(hint in lowered for hint in hints):
                text = pattern.sub(_hide_value, text)
        return text

    def data(self, value: Any) -> Any:
        """The same for nested data, where a key's name can mark its value as secret. The result is plain JSON."""
        if isinstance(value, Mapping):
            return {
                self.text(str(key)): REDACTED if _is_secret(str(key), item) else self.data(item)
                for key, item in value.items()
            }
        if isinstance(value, list | tuple):
            return [self.data(item) for item in value]
        return value if value is None or isinstance(value, int | float) else self.text(str(value))


def _is_secret(key: str, value: object) -> bool:
    return isinstance(value, str | int) and value not in ("", True, False) and bool(_SECRET_NAME.search(key))


def _hide_value(match: re.Match[str]) -> str:
    start, end = (position - match.start() for position in match.span("value"))
    return match[0][:start] + REDACTED + match[0][end:]


def secrets_in(environment: Mapping[str, str]) -> list[str]:
    """The values of variables such as OPENAI_API_KEY."""
    return [
        value
        for name, value in environment.items()
        if name not in ("PWD", "OLDPWD") and (_SECRET_NAME.search(name) or name.endswith("_KEY"))
    ]
