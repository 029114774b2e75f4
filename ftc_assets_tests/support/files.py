from pathlib import Path


def saved(name, content):
    """Write text or bytes to a file in the test's own folder."""
    path = Path(name)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
