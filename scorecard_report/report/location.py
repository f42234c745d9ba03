"""Find the templates: inside the package once installed, and beside it in a checkout."""

from pathlib import Path

FONT_FAMILY = "Source Sans 3"
FONTS = {400: "fonts/SourceSans3-Regular.woff", 600: "fonts/SourceSans3-Semibold.woff"}


def templates_folder() -> Path:
    package = Path(__file__).resolve().parents[1]
    packaged = package / "templates"
    return packaged if packaged.is_dir() else package.parent / "templates"
