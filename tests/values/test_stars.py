import pytest

from webharvest.document.text import parse_fragment
from webharvest.values.stars import icons_of, stars_of


def icons(*classes):
    return "<p class=rating>" + "".join(f"<i class='{name}'></i>" for name in classes)


@pytest.mark.parametrize(
    ("markup", "stars"),
    [
        ("<i class='icon stars-4-5'></i>", "4.5"),
        ("<i class=rating-40></i>", "4"),
        ("<p class='star-rating Three'><i class=icon-star></i><i class=icon-star></i>", "3"),
        ("<p class=rating><i style='width: 90%'></i>", "4.5"),
        ("<p>★★★☆☆", "3"),
        (icons("fa-star", "fa-star", "fa-star-half-o", "fa-star-o"), "2.5"),
        (icons("star on", "star", "star"), "1"),
        ("<div class=rating><span class=stars><i class=star></i><i class=star></i><i class=star></i></span>", "3"),
        (icons("star-1", "star-2", "star-3"), ""),
        (icons("star x1", "star x2"), ""),
        ("<p class=rating><i class=star></i> 4.5", ""),
        ("<p class=rating-80>", ""),
        ("<p class=rating>No reviews yet", ""),
    ],
)
def test_a_drawn_rating_is_its_number_of_stars(markup, stars):
    element = parse_fragment(markup)[0]
    assert stars_of(element) + icons_of(element) == stars
