import json
from base64 import b64encode
from urllib.parse import quote

import pytest

from lm_eval_tasks.secrets import for_digest, redact, secrets_in, without_secrets

KEY = "Zq8/vT+w3x-Lm0k=="
ADDRESS = "http://127.0.0.1:1/v1/chat"


@pytest.mark.parametrize(
    "arguments",
    [
        *({name: KEY} for name in ("api_key", "accessToken", "HF_TOKEN", "clientSecret", "apikey")),
        *(
            {"base_url": f"{ADDRESS}?api-version=2024-06-01&{name}={spelled}"}
            for name in ("api_key", "code", "sig", "accessToken", "X-Amz-Anything")
            for spelled in (KEY, quote(KEY, safe=""))
        ),
        {"base_url": f"http://me:{quote(KEY, safe='')}@127.0.0.1:1/v1"},
        {"extra_headers": {"X-Mine": f"Bearer {KEY}"}},
        {"extra_body": {"servers": [{"headers": [["X-Mine", KEY]]}]}},
        {"header": json.dumps({"Cookie": f"session={KEY}; theme=dark"})},
    ],
    ids=str,
)
def test_a_key_is_left_out_of_arguments_and_hidden_in_any_spelling(arguments):
    assert "Zq8" not in str(without_secrets(arguments))
    for spelled in (KEY, quote(KEY), quote(KEY, safe=""), KEY.replace("/", r"\/")):
        shown = redact(f"Max retries exceeded with url: /v1?x={spelled} !", secrets_in(arguments))
        assert shown.startswith("Max retries exceeded with url: /v1?x=***")
        assert "Lm0k" not in shown


def test_a_login_is_hidden_in_the_header_that_carries_it():
    header = "Basic " + b64encode(b"me:p@ssword").decode()
    assert redact(header, secrets_in("http://me:p@ssword@127.0.0.1:1")) == "Basic ***"


def test_other_arguments_stay():
    arguments = {"base_url": f"{ADDRESS}?api-version=2024-06-01", "think_end_token": "</think>"}
    arguments |= {"max_tokens": 1000000, "trust_remote_code": True, "tokenizer": "org/monkey"}
    assert without_secrets(arguments) == arguments
    assert list(secrets_in({**arguments, "api_key": "EMPTY"})) == []
    assert redact("as it was", []) == "as it was"


def test_digests_are_of_what_release_0_1_kept():
    arguments = {"url": "http://a:b@h/?code=1&api_key=2&v=3", "accessToken": "4", "api_key": "5"}
    assert for_digest(arguments) == {"url": "http://h/?code=1&&v=3", "accessToken": "4"}
