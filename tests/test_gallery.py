from docs import gallery


def test_the_gallery_is_current():
    assert gallery.PATH.read_text(encoding="utf-8") == gallery.page(), "run python docs/gallery.py"
