"""Who may sign in or call the API, and what they may do."""
