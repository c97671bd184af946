"""Sources: ways to read a page's content from somewhere else than its HTML.

The caller gives the page's address and gets an ordinary Document. A source only makes one body. The rules,
credentials, limits, cache, notes and the fallback to the page itself are looked after for it.

To add a source, write a subclass of `Source` in a file of its own, and give it a row in table.py:

    class Thread(Source):
        name = "the forum's API"
        may_be_missing = "later posts"

        def takes_address(self, url: Url) -> bool:
            return url.host == "forum.example" and url.path.startswith("/t/")

        async def read(self, reading: Reading) -> Content:
            reply = await reading.request(reading.url.join(f"/api{reading.url.path}"))
            posts = json.loads(successful(reply).content)["posts"]
            return Content.markdown("\\n\\n".join(post["text"] for post in posts))

1. Say which pages it takes. `takes_address` is asked before each request for a page, and must match exact
   hosts. `takes_page` is asked about the HTML that came, an error or sign-in page's too.
2. Make every request through the `Reading`: `request` for an address that you built, and `follow` for one
   that a page or reply named. A source that markup chose can build addresses only on the page's own site.
   A source never sees a credential. To have the page's entry go with requests outside its prefix, as to a
   forge's API, pass `request` a `Grant` with the narrowest prefixes that serve that repository. A list's
   next page goes through `request` too, once `is_under` has shown it to be under one of them.
3. Return a `Content`, with `moved_to` if you followed a rename. A `Url` alone is followed as a redirect.
   Return None if the page itself is the better read after all.
4. To fail, raise a FetchwellError, or let a reply of the wrong shape raise. The page itself is then read,
   with a `source_failed` note. Only `too_large` and `timeout` end the whole read.

For a thread, or a service with a quota, api.py has paging, pauses and the account of what was not read.

A cached read imports the table, so import parsers and HTTP libraries inside `read`.
"""
