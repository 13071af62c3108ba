"""The Celery app. Its one message is empty: it only tells a worker to look in the database."""

import logging
import os
import ssl
import threading
from urllib.parse import urlsplit

from celery import Celery

from survalid.errors import InputError
from survalid.logs import log
from survalid.settings import Settings

TASK = "survalid.work"
_IN_MEMORY = "memory://localhost"


def celery_app(settings: Settings) -> Celery:
    url = settings.broker_url.get_secret_value() if settings.broker_url else _IN_MEMORY
    scheme = urlsplit(url).scheme
    if scheme not in ("memory", "redis", "rediss"):
        raise InputError("SURVALID_BROKER_URL must be a redis:// or rediss:// URL")
    # Celery ranks these above its configuration, and they would be meant for another program.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("survalid", broker=url, fixups=[], set_as_current=False)
    app.set_default()  # A pool's threads look their task up in the default app.
    if url == _IN_MEMORY:
        app.conf.broker_transport_options = {"polling_interval": 0.02}
    else:
        # A busy worker must leave messages to idle ones. Free slots decide that, and not a count
        # of unacknowledged messages: one acknowledgement lost with Redis would jam it for good.
        app.conf.worker_disable_prefetch = True
        app.conf.broker_transport_options = {
            "socket_timeout": 5,
            "socket_connect_timeout": 2,
            "max_retries": 0,
        }
    if scheme == "rediss":  # Left alone, kombu accepts any certificate.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
    app.conf.update(
        broker_connection_max_retries=None,
        task_default_queue="survalid",
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=0,
        worker_enable_prefetch_count_reduction=False,
        worker_enable_remote_control=False,
    )
    return app


class Waker:
    """Sends messages from a thread of its own, so that a dead broker holds up no caller."""

    def __init__(self, app: Celery) -> None:
        self._app = app
        self._wanted = threading.Event()
        threading.Thread(target=self._send, name="waker", daemon=True).start()

    def __call__(self) -> None:
        self._wanted.set()

    def _send(self) -> None:
        while self._wanted.wait():
            self._wanted.clear()
            try:
                # Two, as each worker that finds work does the same: all are soon awake.
                for _ in range(2):
                    self._app.send_task(TASK)
            except Exception as error:  # The reconciler makes up for a lost message.
                log("broker unreachable", level=logging.WARNING, cause=type(error).__name__)
