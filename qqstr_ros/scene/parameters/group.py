"""The base of each node's parameters."""

from pydantic import BaseModel, ConfigDict

MEMORY = "The lasting memory's file, or none. If empty, a live camera has one. The same for detector, srr and sra."


class Group(BaseModel):
    """Flat, typed and frozen. A field's description gives its meaning and unit; a misspelt name is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)
