"""From depth frames to named visits, their gallery and their alerts."""
