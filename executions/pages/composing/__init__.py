"""The parts of forms that say what is to run. Profiles, executions and runs share them."""
