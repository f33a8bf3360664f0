"""Joins the C++ samples of Markdown pages into one program: extract_samples.py OUTPUT PAGE...

The program runs the samples of the page whose name it is given. A sample with a main function runs as it is. Any other runs
after a fresh copy of the first page's set-up and of its own page's. A set-up is the sample after "<!-- set-up -->". A sample that
specialises a template only stands outside the functions. The one after "<!-- continues -->" goes before the return statement of the
sample above it.
"""

import pathlib
import re
import sys

includes = {"#include <string_view>"}
samples = []
calls = []
common = None
for page in map(pathlib.Path, sys.argv[2:]):
    text = page.read_text()
    set_up = common or ""
    for match in re.finditer(r"^(<!-- set-up -->\n|<!-- continues -->\n)?```cpp\n(.*?)^```", text, re.S | re.M):
        includes.update(re.findall(r"^#include <.*?>", match[2], re.M))
        line = text.count("\n", 0, match.start(2)) + 1
        code = f'\n#line {line} "{page}"\n' + re.sub(r"^#include.*", "", match[2], flags=re.M)
        name = f"sample_{len(samples)}"
        if match[1] == "<!-- continues -->\n":
            samples[-1] = re.sub(r"\n +return ", lambda found: code + found[0], samples[-1], count=1)
        elif match[1]:
            set_up += code
            common = common or code
        elif re.search(r"^template <>", code, re.M):
            samples.append(code)
        else:
            whole = "int main()" in code
            body = code.replace("int main()", f"int {name}()") if whole else f"int {name}() {{ {set_up} {{{code}}} }}"
            samples.append(body.rstrip().removesuffix("}") + "return 0; }")
            calls.append(f'if (page == "{page.stem}") {{ status = (status < 0 ? 0 : status) | {name}(); }}')

main = ["int main(int, char** argv) {", "const std::string_view page = argv[1];", "int status = -1;", *calls, "return status; }"]
program = [*sorted(includes), "namespace qs = quadsparse;", *samples, *main]
pathlib.Path(sys.argv[1]).write_text("\n".join(program))
