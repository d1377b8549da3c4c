from tests.harness.serving import serve, short_waits  # noqa: F401
