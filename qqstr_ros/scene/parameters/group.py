"""The base of each node's parameters."""

from pydantic import BaseModel, ConfigDict


class Group(BaseModel):
    """Flat, typed and frozen. A field's description gives its meaning and unit; a misspelt name is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)
