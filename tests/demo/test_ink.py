import pytest
from PIL import Image, ImageOps

from qbank.demo import ink


def page(text, seed, mode="L", **pen):
    image = Image.new(mode, (500, 200), "white")
    ink.write(image, text, (100, 60, 400, 140), seed, **pen)
    return image.convert("L")


def test_the_seed_decides_the_hand():
    assert page("0.783", 1) == page("0.783", 1) == page("0.783", 1, "RGB")
    assert page("0.783", 1) != page("0.783", 2)


@pytest.mark.parametrize("text", ["1", "-0,5/2%", "0123456789.0123456789"])
def test_the_writing_fits_inside_the_rectangle(text):
    for seed in range(20):
        left, top, right, bottom = ImageOps.invert(page(text, seed, struck_out=True)).getbbox()
        assert 100 < left < right < 400
        assert 60 < top < bottom < 140


def test_no_text_leaves_the_page_clean():
    assert page(" ", 0).getextrema() == (255, 255)


def test_a_character_without_a_shape_is_named():
    with pytest.raises(ValueError, match="cannot write 'x'"):
        page("2x", 0)
