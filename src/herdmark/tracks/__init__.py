"""Following pigs from frame to frame, and measuring what they did."""
