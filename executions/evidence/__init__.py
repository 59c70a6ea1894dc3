"""Evidence packs: a period of a project as a signed zip, which an outsider can check."""
