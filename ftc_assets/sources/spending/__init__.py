"""The payments that departments, councils, the NHS and other public bodies publish."""
