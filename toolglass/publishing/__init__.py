"""What people other than the owner can be shown."""
