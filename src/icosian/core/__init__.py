"""What every family shares: answers, errors, limits and progress."""
