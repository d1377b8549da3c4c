"""One program in each language, printed in every layout that the reader accepts."""

import json
import random

import pytest

from lm_eval_tasks.solvers.programs import detect_language, read_program, solve_program

# Each verdict needs every statement, so one that is dropped or misread shows.
PROGRAMS = {
    "fol": ("B", {
        "Premises": [
            ("∀x (Eel(x) → ¬Bird(x))", "No eel is a bird."),
            ("Eel(moe)", "Moe is an eel."),
        ],
        "Conclusion": [("Bird(moe)", "Moe is a bird.")],
    }),
    "rules": ("B", {
        "Facts": [("Calm(Yak, True)", "The yak is calm.")],
        "Rules": [("Calm($x, True) >>> Warm($x, False)", "Calm things are not warm.")],
        "Query": [("Warm(Yak, True)", "The yak is warm.")],
    }),
    "constraints": ("B", {
        "Declarations": [
            ("runners = EnumSort([Ida, Kit])", "The runners are Ida and Kit."),
            ("place = Function([runners] -> [int])", "The runners each have a place."),
        ],
        "Constraints": [
            ("place(Ida) == 1", "Ida has the first place."),
            ("place(Kit) == place(Ida) + 1", "Kit has the place after Ida."),
        ],
        "Options": [
            ("is_valid(place(Kit) == 1)", "Kit has the first place."),
            ("is_valid(place(Kit) == 2)", "Kit has the second place."),
        ],
    }),
    "equations": ("8", {
        "Equations": [
            ("ada = 5", "Ada has 5 cups."),
            ("ben = ada + 3", "Ben has 3 more cups than Ada."),
        ],
        "Query": [("ben", "How many cups does Ben have?")],
    }),
}  # fmt: skip
LAYOUTS = {
    "heading": [
        "{title}:", "# {title}", "**{title}:**", "### {n}. {title}", "## 📌 {title}", "[{title}]",
        "**Step {n}: Write the {lower}**", "=== {upper} ===", "{title}\n--------", "% {title}",
        "\\section*{{{title}}}", "\\textbf{{{title}:}}", "<{lower}>", "Now, the {lower}:",
    ],
    "marker": [
        "", "- ", "* ", "+ ", "• ", "> ", "{n}. ", "{n}) ", "({n}) ", "[{n}] ", "{n}: ", "(P{n}) ",
        "P{n}. ", "(ii) ", "① ", "**{n}.** ",
    ],
    "markup": ["{}", "`{}`", "**{}**", "\\( {} \\)", "\\[ {} \\]", "<code>{}</code>", "\u200b{}"],
    "gloss": [
        "{code}", "{code} ::: {words}", "{code} :: {words}", "{code}: {words}", "{code} — {words}",
        "{code} # {words}", "{code} // {words}", "{code} /* {words} */", "{code} ✅",
        "{code}\n  ::: {words}", "{words} ::: {code}", "{words}\n{code}", "# {words}\n{code}",
    ],
    "section": ["{}", "```\n{}\n```", "~~~ text\n{}\n~~~", "{}\n---", "\n{}\n"],
    "reply": [
        "{}", "\ufeff{}", "Sure! Here is the program:\n\n```text\n{}\n```\nI hope that this helps.",
        "{}\n\n**Explanation:**\nThe program follows the text.", "{}\n------\nProblem:\nCats purr.",
        ">>> Corrected Program:\n{}",
    ],
    "line end": ["\n", "\r\n"],
}  # fmt: skip
PLAIN = {part: ways[0] for part, ways in LAYOUTS.items()}


def heading(layout, title, n):
    return layout["heading"].format(title=title, n=n, lower=title.lower(), upper=title.upper())


def printed(sections, layout):
    if layout["gloss"].endswith("::: {code}"):  # markup is removed only before `:::`
        layout = layout | {"markup": "{}"}
    if "```" in layout["reply"]:  # fences do not nest
        layout = layout | {"section": "{}"}
    parts = []
    for place, (title, statements) in enumerate(sections.items(), 1):
        lines = []
        for n, (code, words) in enumerate(statements, 1):
            line = layout["gloss"].format(code=layout["markup"].format(code), words=words)
            lines.append(layout["marker"].format(n=n) + line)
        parts += [heading(layout, title, place), layout["section"].format("\n".join(lines))]
    return layout["reply"].format("\n".join(parts)).replace("\n", layout["line end"])


def structured(sections):
    """As JSON and as tables, which leave no room for other markup."""
    yield json.dumps({title: [code for code, _ in pairs] for title, pairs in sections.items()})
    objects = {t: [{"formula": c, "text": w} for c, w in pairs] for t, pairs in sections.items()}
    yield f"Here it is:\n```json\n{json.dumps(objects, indent=2)}\n```"
    for row in ("| {n} | {code} | {words} |", "| {n} | `{code}` | {words} |"):
        yield "\n".join(
            f"**{title}**\n| # | Formula | Meaning |\n|---|---|---|\n"
            + "\n".join(row.format(n=n, code=c, words=w) for n, (c, w) in enumerate(pairs, 1))
            for title, pairs in sections.items()
        )


@pytest.mark.parametrize("language", PROGRAMS)
def test_every_layout_gives_the_same_program(language):
    answer, sections = PROGRAMS[language]
    options = 2 if language == "constraints" else None
    plain = read_program(printed(sections, PLAIN), language)
    assert solve_program(plain, options=options).answer == answer
    draws = random.Random(0)
    layouts = [PLAIN | {part: way} for part, ways in LAYOUTS.items() for way in ways]
    layouts += [{part: draws.choice(ways) for part, ways in LAYOUTS.items()} for _ in range(300)]
    replies = [*(printed(sections, layout) for layout in layouts), *structured(sections)]
    wrong = [reply for reply in replies if not read_program(reply, language).same_as(plain)]
    assert not wrong, "\n\n".join(sorted(wrong, key=len)[:4])
    assert {detect_language(reply) for reply in replies[::10]} == {language}
