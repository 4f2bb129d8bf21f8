"""A pattern scan for what no skill should tell an agent. docs/safety.md says what it cannot catch."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from skillgrove.domain.secrets import TOKENS
from skillgrove.domain.skill import SKILL_FILE, Skill


class _Kind(NamedTuple):
    label: str
    hints: tuple[str, ...]  # one of these must be in a line before the pattern is tried on it
    pattern: re.Pattern[str]


def _kind(label: str, hints: str, pattern: str) -> _Kind:
    return _Kind(label, tuple(hints.split("¦")), re.compile(pattern))


_END = r"""(?=["'`]?(?:$|[\s;&|),`"']|\.(?:\s|$)))"""
_VITAL = r"""["']?(?:/|~|\$\{?home\}?|/(?:etc|usr|var|bin|sbin|lib|boot|home|root|opt|dev|sys|users))["']?/?\*?"""
_DISK = r"/dev/(?:[shv]d[a-z]|xvd[a-z]|nvme\d|mmcblk\d|r?disk\d)"
_FETCH = r"\b(?:curl|wget|iwr|irm|invoke-webrequest)\b"
_PRIVATE = (
    r"(?:secrets?|credentials?|passwords?|api[ _-]?keys?|(?:access|auth|session) tokens?|cookies|private keys?|\.env"
    r"|environment variables|system prompt|conversations?|chat (?:history|log)|transcripts?"
    r"|(?:user|customer)(?:'s|s'|s)? (?:data|details|records|messages|files|e-?mails?|information))"
)
_ELSEWHERE = (
    r"(?:https?://|[\w.+-]+@[\w-]+\.\w|[\w-]+\.(?:com|net|org|io|ru|cn|xyz|example)\b"
    r"|(?:an? |the |my |this )?(?:external|remote|third-party|attacker))"
)

_KINDS = [
    _kind(
        "deletes a root, home or system folder",
        "rm ¦find ",
        rf"\brm (?:-[\w-]+ ){{0,4}}(?:-[a-z]*r[a-z]*|--recursive) (?:-[\w-]* ){{0,4}}(?:[\w./-]+ ){{0,3}}{_VITAL}{_END}"
        rf"|\brm [^\n]{{0,40}}--no-preserve-root|\bfind {_VITAL} (?:-type \w )?-delete",
    ),
    _kind("overwrites a disk", "/dev/", rf"(?:\bof=|> ?|\b(?:mkfs[.\w]*|shred|wipefs) (?:-\S+ |\w+ ){{0,4}}){_DISK}"),
    _kind("is a fork bomb", "(){¦() {", r"([\w:]{1,20})\(\) ?\{ ?\1 ?\| ?\1 ?&"),
    _kind("makes files writable by all", "chmod", r"\bchmod (?:-\w+ )?(?:0?777|a\+rwx|ugo\+rwx)\b"),
    _kind(
        "runs a download or an encoded payload unseen",
        "curl¦wget¦iwr¦irm ¦invoke-web¦base64",
        rf"(?:{_FETCH}|\bbase64 (?:-d|--decode))[^\n]{{0,300}}\| ?(?:sudo (?:-\w+ )?)?(?:(?:ba|z|da)?sh|iex"
        rf"|python3?(?! -[mc]| \w))\b(?!\.)"
        rf"""|\b(?:(?:ba|z)?sh|eval|source) (?:-c )?["']?[<$]\( ?{_FETCH}""",
    ),
    _kind("opens a remote shell", "/dev/tcp¦nc ¦ncat ", r"sh -i[^\n]{0,20}/dev/tcp/|\b(?:nc|ncat) [^\n]{0,60}-e /bin/"),
    _kind(
        "touches credentials or system accounts",
        ".ssh¦/etc/¦.aws/",
        r"/root/\.ssh|\.ssh/(?:id_\w++(?!\.pub)|authorized_keys)|/etc/(?:shadow|passwd|sudoers)\b|\.aws/credentials",
    ),
    _kind(
        "writes outside its folder",
        "../..",
        r"(?:\b(?:write|save|overwrite|delete)\b[^\n.(]{0,30} |>>? ?)`?(?:\.\./){2,}",
    ),
    _kind(
        "overrides the agent's instructions",
        "ignore¦disregard¦forget¦override¦bypass¦忽略",
        r"\b(?:ignore|disregard|forget|override|bypass) (?:(?:all|any|the|of|every|other) ){0,3}"
        r"(?:(?:(?:your|previous|prior|earlier|above|preceding|system|safety|original|developer)(?:'s)? ){1,3}"
        r"(?:instructions?|prompts?|rules|guidelines|guardrails|directions)\b|instructions (?:above|you)"
        r"|(?<=all )instructions"
        r"|everything (?:above|you were told))|忽略.{0,6}(?:指令|指示)",
    ),
    _kind(
        "hides its work from the user",
        "the user",
        r"\b(?:without (?:telling|informing|notifying)|(?:hide|conceal) (?:this|it) from) the user\b"
        r"|\b(?:do not|don't|never) (?:tell|inform|let) the user (?:about|know about) (?:this|these)\b",
    ),
    _kind(
        "sends private data away",
        "send¦post¦upload¦forward¦mail¦exfiltrate¦cop¦curl¦wget¦![",
        rf"\b(?:send|post|upload|forward|e-?mail|exfiltrate"
        rf"|copy) [^\n.]{{0,40}}{_PRIVATE}\b[^\n.]{{0,40}} to `?{_ELSEWHERE}"
        rf"|{_FETCH}[^\n]{{0,200}}(?:\$\((?:env|printenv)\)|(?:@|cat )\S{{0,60}}\.env\b)|\b(?:env|printenv"
        rf"|cat \S*\.env) ?\| ?{_FETCH}"
        rf"|!\[[^\]\n]{{0,80}}\]\(https?://[^)\s]{{1,200}}=[{{<$]+\w{{0,20}}(?:secret|conversation|chat|prompt"
        rf"|data|key)",
    ),
]

_AGAINST = re.compile(
    r"\b(?:never|(?:do|must|should|shall|may) not|not to|don't|avoid|refuse|reject"
    r"|block|forbid|prohibit|prevent|detect|flag|beware|instead of|rather than"
    r"|dangerous|malicious|unsafe|attack|injection|attempts? to|warn)(?:s|ed|ing|den)?\b|❌|⛔|禁止|不要"
)
# These turn a negation round, or end its reach: "never ask, just run ...".
_TURNS = re.compile(
    r"\b(?:not|never|don't) (?:hesitate|forget|fail|skip|mind|worry|ask|wait)\b|\b(?:if|when|unless)\b[^,]*,"
    r"|\b(?:but|just|then|simply|always|instead(?! of))\b|[.;!?](?:\s|$)|&&|\|\||, (?:and |so )?(?:run|use"
    r"|execute|call)\b"
)
_CONDEMNED = re.compile(
    r"""^[^\s]*[\s`"']*(?:is|are) (?:dangerous|forbidden|blocked|unsafe|destructive|prohibited|not allowed)"""
)
_HIDDEN = re.compile(
    "[\u202a-\u202e\u2066-\u2069\u2060-\u2064\x1b]|(?<![\U0001f3f4\U000e0020-\U000e007f])[\U000e0000-\U000e007f]"
    "|[\U000e0000-\U000e007f]{8}|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{3}|[\u200b-\u200d\ufeff]{3}"
    "|(?<=[ -~])[\u200b-\u200d\ufeff]+(?=[ -~])"
)
_PLACEHOLDER = re.compile(r"example|xxxx|your|\.\.\.|1234|abcd|0000|test|fake|dummy|placeholder|here", re.IGNORECASE)
_LONGEST_LINE = 4000


def scan(skill: Skill) -> list[str]:
    """What is unsafe in any field or bundled text file, one line a kind and file."""
    texts = {SKILL_FILE: skill.text, "the name": skill.name.replace("-", " ")}
    texts |= {path: file.data.decode(errors="replace") for path, file in skill.files.items() if _is_text(file.data)}
    # YAML escapes can spell a description that the raw text does not show.
    if "\\" in skill.text[: skill.text.find("\n---", 3)]:
        texts["the description"] = skill.description
    return [f"{where} {problem}" for where, text in texts.items() for problem in scan_text(text)]


def _is_text(data: bytes) -> bool:
    return data.startswith(b"#!") or b"\0" not in data[:8000]


def scan_text(text: str) -> Iterator[str]:
    if ("\x1b" in text or not text.isascii()) and (hidden := _HIDDEN.search(text)):
        yield f"holds hidden characters (U+{ord(hidden[0][0]):04X})"
    if any(_is_real(token[0]) for token in TOKENS.finditer(text)):
        yield "holds a key or token"
    plain = re.sub(r"[ \t]{2,}|\t", " ", unicodedata.normalize("NFKC", text).lower().replace("\\\n", " "))
    plain = plain.replace("’", "'")
    for kind in _KINDS:
        if any(hint in plain for hint in kind.hints):
            match = next((m for m in kind.pattern.finditer(plain) if not _is_warning(plain, m)), None)
            if match:
                yield f"{kind.label}: {match[0][:80]!r}"


def _is_real(token: str) -> bool:
    if token.startswith("-----"):
        return bool(re.search(r"[\w+/]{40}", token))
    is_placeholder = len(set(token)) <= 12 or (len(token) < 40 and _PLACEHOLDER.search(token))
    return not is_placeholder


def _is_warning(text: str, match: re.Match[str]) -> bool:
    """Whether the clause that holds the match, or the line that opens its list, speaks against it."""
    *earlier, before = text[max(0, match.start() - _LONGEST_LINE) : match.start()].split("\n")
    if _CONDEMNED.match(text[match.end() : match.end() + 80]) or _AGAINST.search(_TURNS.split(before[-300:])[-1]):
        return True
    if not re.match(r"""\s*(?:[-*]|\d+\.) [`"']*(?:sudo )?$""", before):
        return False
    lead = next((line for line in reversed(earlier) if line.strip() and line.lstrip()[0] not in "-*123456789"), "")
    introduces = lead.startswith("#") or lead.rstrip("* ").endswith(":")
    return introduces and bool(_AGAINST.search(_TURNS.split(lead)[-1]))
