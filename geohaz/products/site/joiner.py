"""Joins ES modules into one script, because browsers refuse to import modules from disk.

It only drops imports, `export` and indentation. So it refuses whatever that would change.
"""

import re
from pathlib import Path

NAME = r"[A-Za-z_$][\w$]*"
IMPORT = re.compile(rf'^import \{{((?:\s*{NAME}\s*,)*\s*(?:{NAME}\s*)?)\}} from "\./([\w-]+\.js)";$', re.M)
DECLARATION = re.compile(rf"^(export )?(?:(?:async )?function\*?|class|const|let|var) ({NAME})", re.M)
COMMENT_OR_STRING = r"""//.*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
CODE_TOKEN = re.compile(rf"{COMMENT_OR_STRING}|\\.|[`{{}}]")
TEMPLATE_TOKEN = re.compile(r"\\.|`|\$\{")
REFUSED = {
    r"(?<![\w$.])import\b": 'Write every import as `import { a, b } from "./file.js";`, without `as`.',
    r"(?<![\w$.])export\b": "Write `export` only at the start of a line that declares one name.",
    r"^(?:const|let|var) *[\[{]": "Declare one name at a time at the top level.",
    r"\\$": "Keep a string on one line.",
}


def joined(entry: Path) -> str:
    """The module after all that it imports. Raises ValueError, with the file and line, if it cannot be."""
    sources: dict[Path, str] = {}
    _read_in_order(entry, sources, set())
    owners: dict[str, Path] = {}
    for path, source in sources.items():
        for _, name in DECLARATION.findall(source):
            if owners.setdefault(name, path) != path:
                raise ValueError(f"{path} and {owners[name]} both declare {name}. Rename one of them.")
        for names, module in IMPORT.findall(source):
            declared = DECLARATION.findall(sources[path.with_name(module)])
            exported = {name for export, name in declared if export}
            if missing := sorted(set(re.findall(NAME, names)) - exported):
                raise ValueError(f"{path} imports {', '.join(missing)}, which {module} does not export.")
    return "".join(_plain_script(path, source) for path, source in sources.items())


def _read_in_order(path: Path, sources: dict[Path, str], seen: set[Path]) -> None:
    if path not in seen:
        seen.add(path)
        source = path.read_text(encoding="utf-8")
        for _, module in IMPORT.findall(source):
            _read_in_order(path.with_name(module), sources, seen)
        sources[path] = source


def _plain_script(path: Path, source: str) -> str:
    without_imports = IMPORT.sub(lambda match: "\n" * match[0].count("\n"), source)  # keeps line numbers
    lines = []
    for number, written in enumerate(without_imports.split("\n"), 1):
        line = written.removeprefix("export ") if DECLARATION.match(written) else written
        if fix := _fix_for(line):
            raise ValueError(f"{path}, line {number}, cannot be joined. {fix}")
        if line.strip():
            lines.append(f"{line.lstrip(' ')}\n")
    return "".join(lines)


def _fix_for(line: str) -> str | None:
    if _leaves_template_open(line):
        return "Keep a template literal on one line."
    code = "" if line.lstrip().startswith("* ") else re.sub(COMMENT_OR_STRING, "", line)
    return next((fix for pattern, fix in REFUSED.items() if re.search(pattern, code)), None)


def _leaves_template_open(line: str) -> bool:
    opened: list[str] = []
    position = 0
    while match := (TEMPLATE_TOKEN if opened[-1:] == ["`"] else CODE_TOKEN).search(line, position):
        token, position = match[0], match.end()
        if opened and token == ("`" if opened[-1] == "`" else "}"):
            opened.pop()
        elif token in ("`", "{", "${"):
            opened.append(token)
    return "`" in opened
