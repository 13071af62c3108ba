"""Fonts for names in Chinese, Japanese and Korean, which the house fonts lack."""

import re

from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.text import Text

CJK_FAMILIES = (
    # Windows
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
    # macOS
    "Arial Unicode MS",
    "Hiragino Sans GB",
    "Apple SD Gothic Neo",
    # Linux
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Noto Sans CJK JP",
    "Droid Sans Fallback",
    "NanumGothic",
)
_CJK = re.compile("[\u1100-\u11ff\u2e80-\ud7ff\uf900-\uffef\U00020000-\U0003ffff]")


def add_cjk_fonts(figure: Figure) -> None:
    """Let each text that needs them fall back on those that this system has."""
    for text in figure.findobj(Text):
        if _CJK.search(text.get_text()):
            installed = get_font_names()
            found = [family for family in CJK_FAMILIES if family in installed]
            text.set_fontfamily([*text.get_fontfamily(), *found])
