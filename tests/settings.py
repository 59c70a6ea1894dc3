from console.settings import *  # noqa: F403

SEALING_KEYS = ["a-sealing-key-that-only-the-tests-ever-use-0"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
