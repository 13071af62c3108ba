"""Webhooks, sent by a real worker to a mock LIMS."""

import json

import pytest
from pydantic import HttpUrl

from survalid.errors import InputError
from survalid.store.webhooks import check_url
from tests.service.manual import example
from tests.service.mocks import listening
from tests.services import finished, submit, until


@pytest.mark.parametrize(
    "url",
    [
        "https://lims.example.evil.example/",
        "https://lims.example@evil.example/",
        "https://user:secret@lims.example/",
        "https://lims.example:8443/",
        "https://other.example/",
    ],
)
def test_only_listed_hosts_and_ports_are_accepted(url):
    hosts = ("lims.example", "other.example:8443")
    check_url(HttpUrl("https://LIMS.example/hook"), hosts)
    check_url(HttpUrl("https://other.example:8443/hook"), hosts)
    with pytest.raises(InputError):
        check_url(HttpUrl(url), hosts)


@pytest.mark.services
def test_a_message_is_signed_retried_and_never_redirected(cluster):
    received, strayed = [], []

    def elsewhere(*request):
        strayed.append(request)
        return 200, {}, {}

    def lims(_, headers, body):
        received.append((headers, body))
        return (307, {"location": other}, {}) if len(received) == 1 else (200, {}, {})

    with listening(lims) as url, listening(elsewhere) as other:
        listed, struck_off = url.removeprefix("http://"), other.removeprefix("http://")
        client = cluster.api(webhook_hosts=f"{listed},{struck_off}").client
        cluster.worker(webhook_hosts=listed)
        hooks = f"/projects/{client.get('/projects').json()['items'][0]['id']}/webhooks"
        secret = client.post(hooks, json={"url": url}).json()["secret"]
        client.post(hooks, json={"url": other}).raise_for_status()
        assert client.post(hooks, json={"url": "https://unlisted.example"}).status_code == 422
        job = finished(client, submit(client, {"kind": "toy"}, reference="order-9"))
        expected = ["HTTP 200", "host not listed"]
        until(lambda: [h["last_outcome"] for h in client.get(hooks).json()["items"]] == expected)

    assert not strayed
    (first, _), (headers, body) = received
    assert first["webhook-id"] == headers["webhook-id"]
    message = json.loads(body)
    assert (message["type"], message["data"]["id"]) == ("job.succeeded", job["id"])
    assert message["data"]["reference"] == "order-9"
    manual = {}
    exec(example("Webhooks", "python"), manual)
    assert manual["is_genuine"](secret, headers, body)
    assert not manual["is_genuine"](secret, headers, body + b" ")
    assert secret not in client.get(hooks).text
