import pytest

from geohaz.products.site.joiner import joined


def join(folder, main):
    (folder / "parts.js").write_text("export const one = 1;\nconst hidden = 2;\n")
    (folder / "more.js").write_text('import { one } from "./parts.js";\nexport const two = 2 * one;\n')
    (folder / "main.js").write_text(main)
    return joined(folder / "main.js")


def test_each_module_comes_once_after_those_that_it_imports(tmp_path):
    main = 'import { two } from "./more.js";\nimport {\n  one,\n} from "./parts.js";\n\n  show(one, two);'
    assert (
        join(tmp_path, main) == "const one = 1;\nconst hidden = 2;\nconst two = 2 * one;\nshow(one, two);\n"
    )


@pytest.mark.parametrize(
    "line",
    [
        "show(`a  ${[1].map((n) => { return `${n}`; })} \\` it's // b`);",
        'show("`", "import", "export a"); // a ` and an import',
        "/** A day's `export`. */",
    ],
)
def test_what_only_looks_like_trouble_is_kept_as_it_is(tmp_path, line):
    assert join(tmp_path, line) == f"{line}\n"


@pytest.mark.parametrize(
    ("main", "fault"),
    [
        ('import { one as first } from "./parts.js";', "line 1.*without `as`"),
        ('import {\n  one as first,\n} from "./parts.js";', "without `as`"),
        ('import * as parts from "./parts.js";', "Write every import"),
        ('import parts from "./parts.js";', "Write every import"),
        ('import "./parts.js";', "Write every import"),
        ('show(import("./parts.js"));', "Write every import"),
        ("show(import.meta.url);", "Write every import"),
        ('import { hidden } from "./parts.js";', "hidden, which parts.js does not export"),
        ('import { one } from "./parts.js";\nfunction hidden() {}', "both declare hidden"),
        ("export default function () {}", "Write `export` only"),
        ('export { one } from "./parts.js";', "Write `export` only"),
        ("const [first, second] = pair();", "one name at a time"),
        ('import {\n  one,\n} from "./parts.js";\nshow(`a\n  b`);', "line 4.*template literal"),
        ("show(`a ${`b\n  c`} d`);", "template literal"),
        ('show("`", `a\n  b`, "`");', "template literal"),
        ("show(`https://a\n  b`);", "template literal"),
        ('show("a\\\n  b");', "string on one line"),
    ],
)
def test_what_joining_would_change_is_refused(tmp_path, main, fault):
    with pytest.raises(ValueError, match=rf"main\.js.*{fault}"):
        join(tmp_path, main)
