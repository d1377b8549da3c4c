"""Read a report's page."""

import base64
import html
import re

from tests.runs.saving import printed


def page_of(folder, capsys):
    printed(capsys, "compare", folder, "--output", folder / "report.html")
    return (folder / "report.html").read_text()


def figures(text):
    """The words in each figure, by its title."""
    found = re.findall(r'<img alt="(.*?)" src="data:image/svg\+xml;base64,(.*?)">', text)
    return {
        title: re.findall(r"<text[^>]*>(.*?)</text>", base64.b64decode(source).decode())
        for title, source in found
    }


def rows(text):
    found = re.findall(r"<tr.*?</tr>", text, re.DOTALL)
    cells = (re.findall(r"<t[hd][^>]*>(.*?)</t[hd]>", row) for row in found)
    return [[html.unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in cells]
