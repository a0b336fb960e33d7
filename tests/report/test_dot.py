import json
import subprocess

import pytest


@pytest.fixture
def draw(analyze, tool):
    """The clusters, nodes and edges as Graphviz lays them out."""

    def run(*words):
        text = analyze(*words, "--format=dot")
        done = subprocess.run([tool("dot"), "-Tjson"], input=text.encode(), capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout)

    return run


def texts(item):
    return [each["text"] for each in item.get("_ldraw_", []) if each["op"] == "T"]


def test_regions_are_clusters_and_ops_show_what_they_changed(draw):
    graph = draw("reaching-definitions,constants", "--function=main")
    function, region = [each for each in graph["objects"] if "nodes" in each]
    assert (texts(function), texts(region)) == (["@main"], ["scf.if, region 0"])
    assert region["_gvid"] in function["subgraphs"]
    (inside,) = region["nodes"]
    assert "+{%slot: 15:5} -{%slot: 12:3}" in texts(graph["objects"][inside])
    assert len(graph["edges"]) == 5
    assert ["%small eq 1"] in map(texts, graph["edges"])
    (never,) = [edge for edge in graph["edges"] if edge.get("style") == "dashed"]
    assert texts(graph["objects"][never["head"]])[0] == "^never (unreachable)"


def test_a_users_text_is_drawn_as_it_is(draw):
    drawn = "".join(text for each in draw("own.py:Odd")["objects"] for text in texts(each))
    assert (
        r"""%n = a\nb\r</script><b id='bold'>"&amp;] \N \u2028\x00 é /*DATA*/ """ + "\\," in drawn
    )


def test_why_highlights_the_ops_behind_a_fact(analyze):
    rows = analyze("constants", "--format=dot", "--why=%y").splitlines()
    assert len([row for row in rows if "#fff2b8" in row]) == 3
