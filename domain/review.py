"""What a reviewer answers. The schemas obey OpenAI's strict subset: every field is required."""

from pydantic import BaseModel, ConfigDict, Field


class _Answer(BaseModel):
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})


class Cure(_Answer):
    """The rule that would have avoided one error."""

    rule: str = Field(description="What the tool requires, and the call to make. Empty if there is no lesson.")
    name: str = Field(description="A few words for the job.")
    description: str = Field(description="One sentence that says which requests the rule is for.")


class NewRules(_Answer):
    """What a run teaches."""

    rules: list[str] = Field(description="New rules, one sentence each. Empty if the run teaches nothing new.")
    name: str = Field(description="The skill's name: a few words for the job, joined by hyphens.")
    description: str = Field(description="One sentence that says which requests the skill is for.")


class Change(_Answer):
    """A correction to a skill that the run was served."""

    old: str = Field(description="An existing rule, word for word, or a section's heading.")
    new: str = Field(description="What replaces it. Empty to remove it.")


class Review(NewRules):
    """What a run teaches, and what it shows to be wrong in an existing skill."""

    changes: list[Change] = Field(description="Only what this run proved wrong.")
    retire: bool = Field(description="True only if the whole skill is wrong or obsolete.")
