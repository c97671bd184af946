from fetchwell.core.lru import Lru


def test_the_least_recently_used_goes_first():
    recent = Lru(2)
    recent.put("a", 1)
    recent.put("b", 2)
    recent.get("a")
    recent.put("c", 3)
    assert [recent.get(key) for key in "abc"] == [1, None, 3]


def test_an_item_that_is_replaced_or_removed_gives_its_weight_back():
    recent = Lru(6, len)
    for key, value in [("a", "xxx"), ("a", "xx"), ("b", "xxxx")]:
        recent.put(key, value)
    assert recent.pop("b") == "xxxx"
    recent.put("c", "yyyy")
    assert [recent.get(key) for key in "abc"] == ["xx", None, "yyyy"]


def test_the_newest_stay_whatever_they_weigh():
    recent = Lru(1, len, at_least=1)
    recent.put("a", "xxx")
    recent.put("b", "yyy")
    assert [recent.get(key) for key in "ab"] == [None, "yyy"]
