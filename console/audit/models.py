import pgtrigger
from django.db import models

from console.db.fields import append_only, user_field

SIGN_INS = "sign-ins"


class Chain(models.Model):
    """The head of one chain of entries: a project's, under its id, or that of sign-ins."""

    id = models.CharField(primary_key=True, max_length=40)
    length = models.PositiveBigIntegerField(default=0)
    head = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return self.id


class Entry(models.Model):
    """Names are copied in, so that an entry outlives renaming and removal."""

    chain = models.ForeignKey(Chain, models.PROTECT, related_name="entries", db_index=False)
    number = models.PositiveBigIntegerField()
    at = models.DateTimeField()
    actor_kind = models.CharField(max_length=10)
    actor_id = models.CharField(max_length=40, blank=True)
    actor_name = models.TextField()
    address = models.CharField(max_length=45, blank=True)
    action = models.CharField(max_length=64)
    target_id = models.CharField(max_length=40, blank=True)
    target_name = models.TextField(blank=True)
    details = models.JSONField(default=dict)
    mac = models.CharField("HMAC", max_length=64)

    class Meta:
        verbose_name_plural = "entries"
        constraints = [
            models.UniqueConstraint(fields=["chain", "number"], name="entry_number_is_unique")
        ]
        indexes = [
            models.Index(fields=["chain", "target_id", "number"], name="entry_by_target"),
            models.Index(fields=["chain", "action", "number"], name="entry_by_action"),
        ]
        triggers = [append_only()]

    def __str__(self) -> str:
        return f"{self.number}: {self.action}"


class Reading(models.Model):
    """A row of the access log: somebody was shown a record's content during one hour."""

    # Not a foreign key, whose lock on the project would come after those of an action.
    project_id = models.CharField(max_length=40)
    hour = models.DateTimeField()
    at = models.DateTimeField(help_text="The first time in that hour.")
    reader_kind = models.CharField(max_length=10)
    reader_id = models.CharField(max_length=40)
    reader_name = models.TextField()
    address = models.CharField(max_length=45, blank=True)
    record_type = models.CharField(max_length=20)
    record_id = models.CharField(max_length=40)
    user = user_field()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["record_id", "record_type", "reader_id", "hour"], name="reading_is_unique"
            )
        ]
        indexes = [
            models.Index(fields=["project_id", "id", "at"], name="reading_by_project"),
            models.Index(
                fields=["project_id", "user", "id"],
                condition=~models.Q(user=""),
                name="reading_by_user",
            ),
        ]
        triggers = [
            pgtrigger.Trigger(
                name="only_forget_the_user",
                when=pgtrigger.Before,
                operation=pgtrigger.Update | pgtrigger.Delete,
                func="""
                    IF NEW."user" = '' AND to_jsonb(NEW) - 'user' = to_jsonb(OLD) - 'user' THEN
                        RETURN NEW;
                    END IF;
                    RAISE EXCEPTION 'The access log only ever forgets a user.';
                """,
            )
        ]

    def __str__(self) -> str:
        return f"{self.reader_name} read {self.record_id}"
