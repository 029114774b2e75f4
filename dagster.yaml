telemetry:
  enabled: false

run_monitoring:
  enabled: true

concurrency:
  runs:
    # Limited by tag, so that other projects' runs in this instance neither wait for ours nor hold ours up.
    tag_concurrency_limits:
      - {key: ftc/run, limit: 2}
      - {key: dagster/backfill, value: {applyLimitPerUniqueValue: true}, limit: 2}

retention:
  schedule:
    purge_after_days: 90
  sensor:
    purge_after_days:
      skipped: 7
      failure: 90
      success: 90
