"""Models of what users pass in, whose errors name the field."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from skillgrove.domain.errors import InputError
from skillgrove.domain.words import clip


class Given(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @classmethod
    def of(cls, /, **given: Any) -> Self:
        """Fields that are None keep their defaults."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
            if first["type"] == "missing":
                raise InputError(f"The field {name} is missing. Add it.") from None
            if first["type"] == "extra_forbidden":
                known = f" The fields are: {', '.join(cls.model_fields)}." if len(first["loc"]) == 1 else ""
                raise InputError(f"There is no field {name}.{known}") from None
            raise InputError(f"The field {name} = {clip(repr(first['input']), 80)} is wrong. {first['msg']}.") from None
