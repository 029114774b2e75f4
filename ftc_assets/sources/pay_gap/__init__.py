"""The gender pay gap that each large employer reports every year."""
