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
