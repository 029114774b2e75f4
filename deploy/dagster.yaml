# For a deployment: the run history is in PostgreSQL, where every container can reach it.
storage:
  postgres:
    postgres_url:
      env: DAGSTER_POSTGRES_URL

telemetry:
  enabled: false

run_monitoring:
  # Ends a run whose worker has vanished.
  max_runtime_seconds: 129600
  enabled: true

concurrency:
  runs:
    max_concurrent_runs: 2

retention:
  schedule:
    purge_after_days: 90
  sensor:
    purge_after_days:
      skipped: 7
      failure: 90
      success: 90
