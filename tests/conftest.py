pytest_plugins = [
    "tests.plugins.access",
]
