"""`adam eval --discover`: removing true boxes, and scoring those that discovery finds in their place."""
