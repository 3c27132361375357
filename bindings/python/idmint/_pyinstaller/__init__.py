"""PyInstaller finds this through the package's entry points."""


def folders() -> list[str]:
    return list(__path__)
