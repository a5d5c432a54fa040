"""Errors that a user can act on."""


class HerdmarkError(Exception):
    """Bad input or a bad setting. The message is one line that names the cause."""


class BusyBarnError(HerdmarkError):
    """Another run is writing to the barn."""


class UnreadableFileError(HerdmarkError):
    """One file of frames cannot be used. Others may still be fine."""

    def __init__(self, file: object, cause: str) -> None:
        super().__init__(file, cause)
        self.file, self.cause = file, cause

    @classmethod
    def of(cls, file: object, error: OSError) -> UnreadableFileError:
        return cls(file, (error.strerror or str(error)).lower())

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}"


class NotFoundError(HerdmarkError):
    """The barn has no such animal, camera, track or visit."""
