"""Markdown pages as safe, self-contained HTML."""

import base64
import mimetypes
import posixpath
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt

from analysis.errors import FlorpError
from analysis.fault_locations import file_fault
from analysis.formats.text import decode
from experiments.spec.files.folder import StudyFolder

MAX_PAGE_BYTES = 2_000_000
IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def render_page(folder: StudyFolder, name: str) -> str:
    """Render a page. HTML in it is escaped. Pictures are embedded, so no other host sees a visit."""
    label, content = folder.label(name), folder.read(name)
    too_large = FlorpError(
        "{file} is over {megabytes} MB with its pictures. Make it smaller.",
        code="page_too_large",
        megabytes=MAX_PAGE_BYTES // 10**6,
        file=label,
    )
    size = len(content)
    if size > MAX_PAGE_BYTES:
        raise too_large
    markdown = MarkdownIt("js-default")
    tokens = markdown.parse(decode(content, label))
    if not tokens:
        raise FlorpError(
            "{file} is empty. Write the page, or remove its block.", code="empty_page", file=label
        )
    for image in (child for token in tokens for child in token.children or () if child.type == "image"):
        source = unquote(str(image.attrs["src"]))
        media_type = mimetypes.guess_type(source)[0]
        if ":" in source or media_type not in IMAGE_TYPES:
            raise file_fault(
                label,
                "the picture '{source:.80}' must be a PNG, JPEG, GIF or WebP in the folder.",
                code="bad_picture",
                source=source,
            )
        picture = folder.read(posixpath.join(posixpath.dirname(name), source))
        if (size := size + len(picture)) > MAX_PAGE_BYTES:
            raise too_large
        image.attrs["src"] = f"data:{media_type};base64,{base64.b64encode(picture).decode()}"
    return nh3.clean(
        markdown.renderer.render(tokens, markdown.options, {}),
        url_schemes={"http", "https", "mailto", "tel", "data"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
