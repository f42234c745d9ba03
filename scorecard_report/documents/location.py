"""Find the templates: inside the package once installed, and beside it in a checkout."""

from functools import cache
from pathlib import Path

FONT_FAMILY = "Source Sans 3"
CHINESE_FONTS = ("Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei")  # Linux, macOS, Windows
FONTS = {  # each file, with what it is to CSS
    "fonts/SourceSans3-Regular.woff": "font-weight: 400",
    "fonts/SourceSans3-Semibold.woff": "font-weight: 600",
    "fonts/SourceSans3-Italic.woff": "font-style: italic",
}


@cache
def templates_folder() -> Path:
    package = Path(__file__).resolve().parents[1]
    packaged = package / "templates"
    return packaged if packaged.is_dir() else package.parent / "templates"
