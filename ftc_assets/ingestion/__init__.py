"""What every source goes through: snapshot, parse, check, publish."""
