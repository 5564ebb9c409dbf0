"""Decisions about a box: settings, catalog, resolver and plan. Declares no Pulumi resource."""
