from pool_commands import name

__all__ = ["name"]
