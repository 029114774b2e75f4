"""The Dagster layer: assets, checks, schedules, sensors and IO managers."""
