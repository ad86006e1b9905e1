"""Running trials in parallel, here or on a cluster, and reusing the jobs that are finished."""
