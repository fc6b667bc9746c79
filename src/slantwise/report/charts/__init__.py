"""Drawing the charts that methods describe."""
