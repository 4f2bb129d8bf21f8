"""Read a SKILL.md's front matter as its author meant it, and write one that any client can read."""

import re
from functools import lru_cache
from typing import Any

import yaml

from skillgrove.domain.errors import InputError
from skillgrove.domain.words import single_spaced

MAX_FRONT_MATTER_CHARS = 64_000
_MAX_NESTING = 20

# The base loader keeps every scalar a string: 1.10, no and 2026-02-30 stay as they were typed.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_FENCE = re.compile(r"^---+[^\S\n]*$\n?", re.MULTILINE)
_KEY = re.compile(r"^([A-Za-z_][\w.-]*)[^\S\n]*[:：](?!//)", re.MULTILINE)
_GAP = re.compile(r"(?<=\n)\n(?![\s]|[\w.-]+:)")
_OWN_KEY = re.compile(r"^[^\S\n]*(?:name|description)[^\S\n]*[:：]", re.MULTILINE | re.IGNORECASE)


def split(text: str) -> tuple[str, str]:
    """The front matter and the body, with plain line ends. A missing fence or a short preamble is forgiven."""
    text = re.sub(r"\r\n?", "\n", text).lstrip("\ufeff \t\n")
    opening = _FENCE.search(text)
    if opening and not _OWN_KEY.search(text, 0, opening.start()) and text.count("\n", 0, opening.start()) < 4:
        text = text[opening.end() :].lstrip("\n")
    elif not _KEY.match(text):
        return "", text
    end = _FENCE.search(text)
    gap = _GAP.search(text, 0, end.start() if end else len(text))
    if gap and not (end and _is_closed(text[gap.end() : end.start()], text[: end.start()])):
        end = gap
    head, body = (text[: end.start()], text[end.end() :]) if end else (text, "")
    if len(head) > MAX_FRONT_MATTER_CHARS:
        raise InputError(f"the front matter is over {MAX_FRONT_MATTER_CHARS:,} characters; move text to the body")
    return head, body


def _is_closed(after_gap: str, head: str) -> bool:
    """Tells a closing fence from a rule in the body, which has a blank line and prose before it."""
    if not head.endswith("\n\n") or _OWN_KEY.search(after_gap):
        return True
    return len(head) <= MAX_FRONT_MATTER_CHARS and _load(head) is not None


def read(head: str) -> dict[str, Any]:
    """Every field. One that is not valid YAML is taken as the text that was typed."""
    head = re.sub(r"(?m)^[ \t\xa0]+", lambda indent: indent[0].replace("\xa0", " ").expandtabs(4), head)
    keys = list(_KEY.finditer(head))
    ends = [key.start() for key in keys[1:]] + [len(head)]
    typed = {key[1]: head[key.end() : end] for key, end in zip(keys, ends, strict=False)}
    fields = _load(head)
    if not isinstance(fields, dict) or not fields.keys() >= typed.keys():
        fields = {key: _field(value) for key, value in typed.items()}
    fields = dict(fields)
    for key in [key for key in fields if key.lower() in ("name", "description")]:
        value = fields.pop(key)
        # YAML would cut "fixes #123" at the hash, and read "[beta]" or "{a: b}" as a collection.
        cut = key.lower() == "description" and re.match(r"\s*[^\s\"'|>][^\n]*[ \t]#", typed.get(key, ""))
        fields[key.lower()] = _as_typed(typed[key]) if key in typed and (cut or not isinstance(value, str)) else value
    return fields


def _field(typed: str) -> Any:
    loaded = _load(f"value: {typed}")
    return loaded["value"] if isinstance(loaded, dict) and len(loaded) == 1 else _as_typed(typed)


def _as_typed(typed: str) -> str:
    text = single_spaced(re.sub(r"(?m)(?:^#|[ \t]{2}# ).*$", "", typed))
    text = re.sub(r"^[|>][+-]? ", "", text)
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


@lru_cache(8)  # taking in one skill asks several times
def _load(source: str) -> Any:
    try:
        return yaml.load(source, _Loader) if _features(source).isdisjoint({"alias", "deep"}) else None
    except (yaml.YAMLError, UnicodeError):
        return None


@lru_cache(8)
def _features(source: str) -> set[str]:
    """The YAML features in use. Aliases and deep nesting let a small file take unbounded memory."""
    found, depth = set(), 0
    for event in yaml.parse(source, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_NESTING:
            return {"deep"}
        if isinstance(event, yaml.AliasEvent):
            found.add("alias")
        found.update(name for name in ("anchor", "tag", "flow_style") if getattr(event, name, None))
    return found


def is_portable(text: str) -> bool:
    """Whether the file's front matter is in the strict subset of YAML that every client reads."""
    parts = re.match(r"---[ ]*\r?\n(.*?\n)---[ ]*(?:\r?\n|\Z)", text, re.DOTALL)
    if not parts or "---" in parts[1] or "\t" in parts[1]:
        return False
    fields = _load(parts[1])
    if not isinstance(fields, dict) or not {"name", "description"} <= fields.keys() or _features(parts[1]):
        return False
    return _is_regular(yaml.compose(parts[1], _Loader))


def _is_regular(node: Any) -> bool:
    """No key stands twice, and sibling mappings share one indentation."""
    if isinstance(node, yaml.ScalarNode):
        return True
    if isinstance(node, yaml.SequenceNode):
        return all(map(_is_regular, node.value))
    keys, values = [str(key.value) for key, _ in node.value], [value for _, value in node.value]
    indents = {value.start_mark.column for value in values if isinstance(value, yaml.MappingNode)}
    return len(set(keys)) == len(keys) and len(indents) < 2 and all(map(_is_regular, values))


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        lines = text.endswith("\n") and "\n\n" not in text and text[0].isascii() and not text[0].isspace()
        awkward = "---" in text or not (text.replace("\n", "") if lines else text).isprintable()
        return self.represent_scalar("tag:yaml.org,2002:str", text, style='"' if awkward else "|" if lines else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def write(fields: dict[str, Any], body: str) -> str:
    """A whole SKILL.md."""
    head = yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30)
    # Clients cut the file at any "---", so within a value its hyphens are escaped.
    head = re.sub("-{3,}", lambda run: r"\x2d" * len(run[0]), head)
    return f"---\n{head}---\n\n{body}\n" if body else f"---\n{head}---\n"
