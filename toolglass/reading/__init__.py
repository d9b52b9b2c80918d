"""Reading files in a worker process, under limits on time and memory."""
