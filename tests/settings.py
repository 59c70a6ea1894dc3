from console.deployment import signing_keys
from console.settings import *  # noqa: F403

SEALING_KEYS = ["a-sealing-key-that-only-the-tests-ever-use-0"]
[SECRET_KEY] = signing_keys(SEALING_KEYS)
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
CHROMIUM_SANDBOX = False  # Containers seldom allow it.
