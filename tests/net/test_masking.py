import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest

from fetchwell.core.body import Body
from fetchwell.net.masking import masked
from fetchwell.policy.credentials import Credential, basic
from fetchwell.policy.urls import parse_url

SECRET = "k9/Zq+w_é&<7 Lm=42xyz"


def hide(content, value, header="authorization"):
    content = content if isinstance(content, bytes) else content.encode()
    credential = Credential(parse_url("https://wiki.example/"), header, value)
    return masked(Body("", 200, {}, content), [credential]).content


@pytest.mark.parametrize(
    "form",
    [
        *(SECRET, quote(SECRET), quote_plus(SECRET), quote(quote(SECRET, safe="")), html.escape(SECRET)),
        json.dumps(SECRET)[1:-1].replace("/", "\\/"),
        "".join(f"%{byte:02x}" for byte in SECRET.encode()),
        "".join(f"&#{ord(character)};" for character in SECRET),
        SECRET.replace("+", "</span><span class=o>+</span>"),
        SECRET.replace("_", "\\_"),
        SECRET.encode().hex(),
        SECRET.encode("latin-1"),
        SECRET.encode("utf-16-le")[:-1],
        base64.b64encode(SECRET.encode()[:21]),
    ],
)
@pytest.mark.parametrize("value", [f"Bearer {SECRET}", basic(f"reader:{SECRET}"), SECRET])
def test_each_form_of_a_secret_is_hidden_and_nothing_else(form, value):
    form = form if isinstance(form, bytes) else form.encode()
    assert hide(b"before " + form + b" after", value) == b"before " + b"*" * len(form) + b" after"


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
@pytest.mark.parametrize("before", ["", "a", "ab"])
def test_a_secret_inside_a_longer_base64_text_is_hidden(encode, before):
    assert hide(encode(f"{before}{SECRET}, and more".encode()), f"Bearer {SECRET}").count(b"*") >= 24


def test_a_short_secret_is_hidden_only_where_it_cannot_be_an_ordinary_word():
    text = f"The admin wrote {basic('root:admin')}, root:admin and {basic('root:admin')[6:]}."
    assert hide(text, basic("root:admin")).decode().replace("*", "") == "The admin wrote ,  and ==."
    assert hide("2 pumps; X-Version: 2", "2", "x-version") == b"2 pumps; ************"


def test_each_long_cookie_is_hidden_on_its_own():
    assert hide("dark 0123456789ab", 'theme=dark; sid="0123456789ab"', "cookie") == b"dark ************"


def test_a_key_that_is_sent_as_the_user_is_hidden_and_an_address_is_not():
    key, address = "sk_0123456789abcdefghij", "reader@documentation.example"
    assert hide(key, basic(f"{key}:")) == b"*" * len(key)
    assert hide(address, basic(f"{address}:password")) == address.encode()
