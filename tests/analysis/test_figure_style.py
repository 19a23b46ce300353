"""Titles, names, order and width, as they come out in a figure's file."""

import io
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import florp as public
from analysis.figure_style import FigureStyle, in_order, styled
from analysis.plotting import canvas
from analysis.results import Figure
from tests.analysis.judgment_tables import judgments

TABLE = judgments().query("block == 'main' and kind == 'target' and question.isna()")
STYLE = {
    "axis_titles": {"gap": "Distance", "structure": "Clause", "means.y": "Rating $1$"},
    "level_names": {"long": "Far", "short": "Near", "island": "plain", "plain": "That"},
    "level_order": ["short", "plain"],
    "width_mm": 85,
    "show_distribution": True,
}


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def drawn(figure):
    with canvas(figure.size) as drawing, styled(figure.style):
        figure.draw(drawing)
    return drawing.axes[0]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("describe", {}),
        ("mixed", {"formula": "response ~ structure * gap + (1 | participant)", "family": "gaussian"}),
    ],
)
def test_a_style_changes_the_figure_and_no_number(name, settings):
    plain, result = (public.analyze(name, TABLE, figures=style, **settings) for style in (None, STYLE))
    assert (result.paragraph, result.warnings) == (plain.paragraph, plain.warnings)
    words = texts(result.figures["means"].render())
    named = [each for each in words if each in ("Near", "Far", "That", "plain")]
    assert named == ["Near", "Far", "That", "plain"] and {"Distance", "Clause", "Rating $1$"} <= set(words)
    assert not {"gap", "long", "island"} & set(words)

    axes = drawn(result.figures["means"])
    first = TABLE.query("structure == 'plain' and gap == 'short'").astype({"response": float})
    assert axes.containers[0].lines[0].get_ydata()[0] == pytest.approx(first["response"].mean())
    dots = next(line for line in axes.lines if line.get_alpha())
    assert sorted(dots.get_ydata()) == pytest.approx(sorted(first.groupby("participant")["response"].mean()))


def test_any_drawing_is_renamed_and_has_the_width_asked_for():
    def draw(figure):
        axes = figure.subplots()
        axes.barh([0, 1], [1, 2], label="a_b")
        axes.set_yticks([0, 1], ["a_b / c", "a very…label"])
        axes.set(xlabel="Share of\nit", title="side: c")
        axes.legend()

    names = {"a_b": "AB", "c": "C", "a very long label": "Long"}
    style = FigureStyle(level_names=names, axis_titles={"share of it": "Share", "side": "Side"}, width_mm=85)
    figure = Figure("", draw, style=style)
    assert {"AB / C", "Long", "Share", "Side: C", "AB"} <= set(texts(figure.render()))
    picture = Image.open(io.BytesIO(figure.render("png")))
    assert 25.4 * picture.width / picture.info["dpi"][0] == pytest.approx(85, abs=0.1)
    assert np.asarray(picture.convert("L"))[:, [0, -1]].min() == 255


def test_listed_levels_come_first_and_the_rest_keep_their_order():
    with styled(FigureStyle(level_order=["y", "a/b"])):
        assert in_order(["q / x", "q / y", "p / x", "p / y"]) == ["q / y", "q / x", "p / y", "p / x"]
        assert in_order(["z", "c", "a/b"]) == ["a/b", "z", "c"]
        assert in_order(["q / x", "p / w", "q / w"]) == ["q / x", "p / w", "q / w"]


def test_flags_add_to_a_file_s_style_and_a_slip_is_named(florp, tmp_path):
    TABLE.to_csv(path := tmp_path / "ratings.csv", index=False)
    (file := tmp_path / "settings.yaml").write_text("figures: {width_mm: 90}")
    command = ["analyze", "describe", path, "--settings", file, "--json"]
    _, out, err = florp(*command, "--level-names", "iland=Island", "--show-distribution")
    style = {"level_names": {"iland": "Island"}, "width_mm": 90, "show_distribution": True}
    assert json.loads(out)["settings"]["figures"] == style and "Did you mean 'island'?" in err
    status, _, err = florp(*command, "--width-mm", "3")
    assert status == 1 and "--width-mm: " in err
