"""The types that all later steps share: keys, statuses, ratings, tasks, and the tables that methods read."""
