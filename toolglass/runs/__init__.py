"""Background work: the runner, the retry policy and the job queue."""
