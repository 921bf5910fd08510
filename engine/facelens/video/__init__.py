"""One pipeline for files, streams and cameras: capture, tracking, voting and sightings."""
