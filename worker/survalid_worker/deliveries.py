"""Sends webhook messages, signed as the Standard Webhooks specification describes."""

import base64
import hmac
import time
from collections.abc import Collection

import httpx2
from pydantic import HttpUrl

from survalid.errors import InputError
from survalid.logs import log
from survalid.store import webhooks
from survalid.store.database import Database
from survalid.store.models import Delivery


def send_due(db: Database, hosts: Collection[str]) -> None:
    while delivery := webhooks.claim(db):
        accepted, outcome = _send(delivery, hosts)
        webhooks.report(db, delivery, accepted, outcome)
        log("webhook sent", webhook=delivery.webhook_id, job=delivery.job_id, outcome=outcome)


def _send(delivery: Delivery, hosts: Collection[str]) -> tuple[bool, str]:
    url = delivery.webhook.url
    try:
        # Again, as the administrator may have struck the host off since.
        webhooks.check_url(HttpUrl(url), hosts)
    except InputError:
        return False, "host not listed"
    stamp = str(int(time.time()))
    key = base64.b64decode(delivery.webhook.secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{delivery.id}.{stamp}.{delivery.body}".encode(), "sha256")
    headers = {
        "content-type": "application/json",
        "webhook-id": delivery.id,
        "webhook-timestamp": stamp,
        "webhook-signature": "v1," + base64.b64encode(signature).decode(),
    }
    try:
        # A redirect could lead to a host that is not listed. The answer's body is never read.
        with httpx2.stream(
            "POST", url, content=delivery.body, headers=headers, timeout=5, follow_redirects=False
        ) as answer:
            return answer.is_success, f"HTTP {answer.status_code}"
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        return False, type(error).__name__
