"""The words by which a page's markup marks its boilerplate. Every rule that judges by a name uses these.

A word may be a tag, a role, a class, an id, or part of one. They are grouped by what the rules need to tell
apart: a menu never holds content, while a header or a dialog sometimes does.
"""

MENUS = ("nav", "navbar", "navigation", "megamenu", "menu", "breadcrumb", "breadcrumbs")
FOOTERS = ("footer",)
HEADERS = ("header", "topbar")
MASTHEADS = ("masthead",)
"""Unlike a site's header, one may hold the page's own lead."""
SIDEBARS = ("sidebar", "aside")
DIALOGS = ("dialog", "modal", "popup", "drawer")
NOTICES = ("cookie", "cookies", "consent", "newsletter", "social", "sharing")
PROMOTIONS = ("ad", "ads", "advert", "adverts", "advertisement", "advertising", "promo", "share", "skip")
ROLES = ("contentinfo", "complementary")
"""These are the roles of a footer and a sidebar. As a class, `contentInfo` is likely to be content."""
FORMS = ("search", "login")
RELATED = ("related", "comments")

AMBIGUOUS = frozenset(("menu", "aside", "cookie", "cookies", "newsletter", "social", "sharing", *FORMS))
"""These also name content, such as a restaurant's menu or a recipe for cookies."""
LANDMARK_TAGS = ("nav", "header", "footer", "aside", "dialog")
