"""The errors that skillgrove raises. Each message names the cause and the cure."""


class SkillgroveError(Exception):
    """The base of every error that skillgrove raises on purpose."""


class SettingsError(SkillgroveError):
    """A setting is missing or wrong."""


class InputError(SkillgroveError):
    """A skill, trace or argument cannot be read, or is past a size limit."""


class NotFoundError(SkillgroveError):
    """No such skill, revision, trace or job."""


class ConflictError(SkillgroveError):
    """The change does not fit the library as it now stands. Nothing was written."""


class StoreError(SkillgroveError):
    """The store cannot be opened, read or written."""


class LeaseLostError(SkillgroveError):
    """The job was cancelled, or passed to another worker, while this one ran it."""


class TokenCapError(SkillgroveError):
    """Learning has spent its tokens for the day."""


class BudgetSpentError(SkillgroveError):
    """The next step might not fit the run's budget. `limit` says which part of it."""

    def __init__(self, limit: str) -> None:
        super().__init__(f"The budget's {limit} are spent. Raise them, and run it again.")
        self.limit = limit


class HarnessError(SkillgroveError):
    """Too many rollouts failed for a reason outside the skill. The run can be resumed."""


class ModelCallError(SkillgroveError):
    """The learning model gave no usable answer."""

    def __init__(self, message: str, *, retryable: bool = True) -> None:
        super().__init__(message)
        self.retryable = retryable


class UnusableReplyError(ModelCallError):
    """The model answered, and not with what it was asked for."""


class WorkspaceError(SkillgroveError):
    """A build's files cannot be read or written."""
