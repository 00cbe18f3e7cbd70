"""From image links to raster bytes."""
