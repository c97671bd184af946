from pathlib import Path

import pytest

from tests.conversion.html.pages import main, markdown, prose, site

TABS = {
    "aria-controls, in another order": "<div role=tablist><button role=tab aria-controls=b>Two</button>"
    "<button role=tab aria-controls=a>One</button></div><div id=a>1st</div><div id=b hidden>2nd</div>",
    "aria-labelledby": "<div role=tablist><b role=tab id=a>One</b><b role=tab id=b>Two</b></div>"
    "<div role=tabpanel aria-labelledby=a>1st</div><div role=tabpanel aria-labelledby=b hidden>2nd</div>",
    "roles alone": "<div><ul role=tablist><li role=tab>One<li role=tab>Two</ul></div>"
    "<div><div role=tabpanel>1st</div><div role=tabpanel hidden>2nd</div></div>",
    "bootstrap 3": "<ul class='nav nav-tabs'><li><a href=#a>One</a><li><a href=#b>Two</a></ul>"
    "<div><div id=a>1st</div><div id=b style='display:none'>2nd</div></div>",
    "radio buttons": "<input type=radio><input type=radio><div class=tabbed-labels><label>One</label>"
    "<label>Two</label></div><div class=tabbed-content><div>1st</div><div>2nd</div></div>",
    "classes alone": "<div class=tab-buttons><button>One</button><button>Two</button></div>"
    "<div class=tab-pane>1st</div><div class='tab-pane hidden'>2nd</div>",
    "already in order": "<div class=tabs><label>One</label><div class=tab>1st</div>"
    "<label>Two</label><div class=tab>2nd</div></div>",
    "a second copy for phones": "<div role=tablist><div role=tab aria-controls=a>One</div>"
    "<div role=tab aria-controls=b>Two</div></div><div><div class=tab-title>One</div><div id=a>1st</div>"
    "<div class=tab-title>Two</div><div id=b>2nd</div></div>",
}
_, *_LINES = Path(__file__).with_name("tab_sets.txt").read_text(encoding="utf-8").splitlines()
TABS |= dict(line.split(": ", 1) for line in _LINES)


@pytest.mark.parametrize("kind", TABS)
def test_each_label_stands_just_before_its_own_panel(kind):
    assert markdown(TABS[kind]).replace("**", "") == "One\n\n1st\n\nTwo\n\n2nd"


def test_main_content_keeps_the_labels():
    page = site(prose(2) + TABS["Alpine.js list"] + prose(2))
    assert "**One**\n\n1st\n\n**Two**\n\n2nd" in main(page).markdown


def test_buttons_before_a_dialog_are_not_its_tabs():
    html = "<div><button>Yes</button><button>No</button></div><div class=panel><div>a</div><div>b</div></div>"
    assert markdown(html) == "Yes No\n\na\n\nb"


def test_where_only_the_open_panel_is_in_the_page_its_label_comes_last():
    tabs = "<button role=tab aria-selected=true>One</button><button role=tab>Two</button>"
    assert markdown(f"<div role=tablist>{tabs}</div><div role=tabpanel>1st</div>") == "Two\n\n**One**\n\n1st"


def test_tabs_nest():
    html = TABS["roles alone"].replace("1st", TABS["roles alone"].replace("One", "A").replace("Two", "B"))
    assert markdown(html).replace("**", "").split() == ["One", "A", "1st", "B", "2nd", "Two", "2nd"]


def test_a_menu_that_looks_like_tabs_stays_a_menu():
    html = "<ul class=tabs><li><a href=/a>One</a><li><a href=/b>Two</a></ul><p class=pane>x<p class=pane>y"
    assert markdown(html, links=False) == "- One\n- Two\n\nx\n\ny"


def test_a_panel_that_opens_with_its_label_as_a_heading_has_it_once():
    html = TABS["bootstrap 3"].replace("1st", "<h2>One</h2>1st")
    assert markdown(html) == "## One\n\n1st\n\n**Two**\n\n2nd"


def test_a_template_that_no_tab_opens_stays_unread():
    buttons = "<button @click='load()'>Load</button><button @click='stop()'>Stop</button>"
    assert markdown(f"{buttons}<template x-if=\"state === 'error'\"><p>Failed</p></template>") == "Load Stop"


def test_a_search_box_is_no_tab():
    strip = "<div class=group-tabs><div>Find <input type=text></div><div>No results</div></div>"
    html = f"{strip}<div class=Panel><div>a</div><div>b</div></div>"
    assert markdown(html) == "Find\n\nNo results\n\na\n\nb"


def test_the_titles_beside_a_strip_label_no_panel():
    titles = "<div class=tabs-title>Jobs</div><div class=tabs-note>Join us</div>"
    strip = "<div role=tablist><b role=tab aria-controls=a>One</b></div>"
    panels = "<div id=a role=tabpanel>1st</div>"
    assert markdown(f"<div>{titles}{strip}</div><div><div role=tabpanel>0th</div>{panels}</div>").startswith(
        "Jobs\n\nJoin us\n\n0th"
    )
