"""Tools from an OpenAPI file."""
