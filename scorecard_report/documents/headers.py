"""Tell a screen reader which cells head the columns, in our tables and in the lender's Markdown."""

import re

_HEAD = re.compile(r"<thead\b.*?</thead>", re.DOTALL)
_EMPTY = re.compile(r"<th\b([^>]*)>\s*</th>")
_UNSCOPED = re.compile(r"<th\b(?![^>]* scope=)([^>]*)>")


def with_scopes(page: str) -> str:
    """A cell with no words heads nothing, so it becomes a plain one."""

    def scoped(head: re.Match[str]) -> str:
        return _UNSCOPED.sub(r'<th\1 scope="col">', _EMPTY.sub(r"<td\1></td>", head[0]))

    return _HEAD.sub(scoped, page)
