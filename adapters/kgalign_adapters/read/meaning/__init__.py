"""From statements to a `Graph`: what is an entity, a name, an image, a relation or an attribute."""
