import subprocess
from shutil import which

import numpy as np
import pytest

from qqstr_ros.outputs.drawing import caption


@pytest.mark.parametrize(("language", "words"), [("zh", "杯球"), ("ko", "컵공"), ("hi", "कग"), ("th", "ถล")])
def test_letters_are_drawn_with_a_font_that_has_them_or_the_lack_is_told(language, words, caplog):
    first, second = (caption(word, 24, (255, 255, 255), (0, 0, 0)) for word in words)
    has_font = which("fc-list") and subprocess.check_output(["fc-list", f":lang={language}:scalable=true"])
    if has_font:
        assert not np.array_equal(first, second)  # as two empty boxes would be
    else:
        assert not np.array_equal(first, second) or "fonts-noto" in caplog.text
