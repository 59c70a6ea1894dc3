"""The browser tools. Playwright is imported only once one of them is called."""
