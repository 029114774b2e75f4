telemetry:
  enabled: false

run_monitoring:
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
