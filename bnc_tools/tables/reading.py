"""What a model remembers of how its training file was read."""

from dataclasses import asdict, dataclass, field


@dataclass(frozen=True)
class Reading:
    """The separator and the decimal marks are as they were found. Any other field is None unless
    the user gave that option."""

    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    missing: list[str] | None = None
    skip: int | None = None
    marks: dict[str, str] = field(default_factory=dict)  # by column

    def to_json(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self).items() if value is not None}
