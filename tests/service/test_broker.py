"""Celery talks only to the broker that Survalid was given."""

import ssl

from survalid.settings import Settings
from survalid_worker.broker import celery_app


def test_another_programs_celery_settings_are_ignored(monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "redis://another.example")
    assert celery_app(Settings()).connection_for_write().transport_cls == "memory"


def test_a_tls_brokers_certificate_is_checked():
    connection = celery_app(Settings(broker_url="rediss://broker.example")).connection_for_write()
    assert connection.ssl == {"ssl_cert_reqs": ssl.CERT_REQUIRED}
