"""Which company owns which, from Companies House's snapshot, and the groups that follow."""
