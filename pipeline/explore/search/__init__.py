"""Finding an object: where to look next, and whether it is there."""
