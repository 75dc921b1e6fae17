"""The thesis's scorer by graph matching."""
