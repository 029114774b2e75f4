"""The Celery application: `celery -A ftc_assets.orchestration.worker worker`."""

from dagster_celery.app import app

from ftc_assets.orchestration.executors import celery_options
from ftc_assets.settings import Settings

_options = celery_options(Settings.load())
app.conf.update(broker_url=_options["broker"], result_backend=_options["backend"], **_options["config_source"])
