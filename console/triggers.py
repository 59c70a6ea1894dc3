import pgtrigger


def append_only() -> pgtrigger.Trigger:
    """Have the database itself refuse to update or delete a table's rows."""
    return pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete)
