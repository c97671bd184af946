"""Small DocC and docsify sites, in the shapes that those tools write."""

from urllib.parse import quote


def text(words):
    return {"type": "text", "text": words}


def paragraph(*inline):
    return {
        "type": "paragraph",
        "inlineContent": [text(each) if isinstance(each, str) else each for each in inline],
    }


def docc_shell(base):
    scripts = f'<script>var baseUrl = "{base}"</script><script src="{base}js/chunk-vendors.1.js"></script>'
    return f'{scripts}<noscript>This page requires JavaScript.</noscript><div id="app"></div>'


def docc_node(title, *content, **more):
    return {
        "identifier": {"interfaceLanguage": "swift"},
        "metadata": {"title": title},
        "primaryContentSections": [{"kind": "content", "content": list(content)}],
        **more,
    }


def docsify_site(origin, files, settings="", folder="/docs/"):
    for name, markdown in files.items():
        origin.page(quote(folder + name), markdown, "text/markdown")
    scripts = f'<script>window.$docsify = {{{settings}}}</script><script src="lib/docsify.min.js"></script>'
    return origin.page(folder, f'<div id="app"></div>{scripts}')
