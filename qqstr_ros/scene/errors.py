"""Failures that users can meet and mend."""


class InputError(ValueError):
    """Bad input or settings. The message is one line that names the file, the place and the cause."""


class MissingExtraError(InputError):
    """A feature was asked for whose optional dependencies are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        return f"{feature} needs the '{extra}' extra: in the qqstr_ros folder, run pip install '.[{extra}]'"


class MissingLibraryError(InputError):
    """A robot's install leaves out what the live nodes do not need."""

    def __init__(self, error: ModuleNotFoundError) -> None:
        super().__init__(f"this needs the library {error.name}: in the qqstr_ros folder, run pip install .")
