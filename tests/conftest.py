pytest_plugins = [
    "tests.plugins.access",
    "tests.plugins.browser",
    "tests.plugins.database",
    "tests.plugins.editor",
    "tests.plugins.isolation",
    "tests.plugins.typescript",
    "tests.plugins.work",
]
