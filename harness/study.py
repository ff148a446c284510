"""A study: everything that a user can ask of a run."""

import math
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from augbench.datasets.reading import Reading
from augbench.harness.errors import StudyError, invalid, unknown
from augbench.harness.notation import split_list
from augbench.harness.profiles import PROFILES
from augbench.methods.ratio import BALANCE
from augbench.reports.metrics import METRICS

DEFAULT_METHODS = (
    "none",
    "duplicate",
    "class-weight",
    "threshold",
    "jitter",
    "time-stretch",
    "downsample",
    "rcgan",
    "unrolled-gan",
)
SPLITS = ("auto", "official", "resample", "cv", "shuffled", "labelled")
LARGEST_RATIO = 100


def ratio_name(value: str | float) -> str:
    """The one spelling of a ratio, so that 1 and 1.0 share their results."""
    if str(value).lower() == BALANCE:
        return BALANCE
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not 0 < number <= LARGEST_RATIO:
        raise StudyError(
            f"the ratio {value!r} must be 'balance', or a number above 0 and up to {LARGEST_RATIO}"
        )
    return f"{number:g}"


def _one_of(what: str, known: Any) -> AfterValidator:
    def check(name: str) -> str:
        if name not in known:
            raise unknown(what, name, known)
        return name

    return AfterValidator(check)


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return split_list(value)
    return [value] if isinstance(value, int | float | Path) else value


def _paths(value: Any) -> Any:
    """Never split, since a file's name may hold a comma."""
    items = value if isinstance(value, list | tuple) else [value]
    return [str(item) if isinstance(item, Path) else item for item in items]


Listed = BeforeValidator(_listed)
Distinct = AfterValidator(lambda items: tuple(dict.fromkeys(items)))
Names = Annotated[tuple[str, ...], Listed, Distinct]
Paths = Annotated[tuple[str, ...], BeforeValidator(_paths), Distinct]
Ratio = Annotated[str, AfterValidator(ratio_name)]
Share = Annotated[float, Field(gt=0, lt=1)]


class Study(BaseModel):
    """Each field is described in docs/studies.md."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    suites: Names = ()
    datasets: Paths = ()
    methods: Names = ()
    ratios: Annotated[tuple[Ratio, ...], Listed, Distinct] = Field(
        ("0.5", "1", BALANCE), min_length=1
    )
    classifiers: Names = Field(("minirocket",), min_length=1)
    options: dict[str, dict[str, Any]] = {}
    plugins: Paths = ()
    profile: Annotated[str, _one_of("profile", PROFILES)] = "quick"

    split: Annotated[str, _one_of("split", SPLITS)] = "auto"
    folds: int | None = Field(None, ge=2, le=1000)
    repeats: int | None = Field(None, ge=1, le=10_000)
    seed: int = Field(0, ge=0, lt=2**32)
    metric: Annotated[str, _one_of("metric", METRICS)] = "macro_f1"
    primary_ratio: Ratio | None = None
    placement: str = "R+F/R"
    validation_share: Share | None = None
    label_limit: int | None = Field(None, ge=2)
    learning_curve: Annotated[tuple[Share, ...], Listed, Distinct] = ()
    quality: bool = True

    data_dir: Path | None = None
    label: str | None = None
    channels: Names | None = None
    group: str | None = None
    time: str | None = None
    window: int | None = Field(None, ge=1)
    stride: int | None = Field(None, ge=1)
    intervals: Annotated[str, BeforeValidator(str)] | None = None
    background: str | None = None

    workers: int | None = Field(None, ge=1)
    gpu_share: float = Field(0.25, gt=0, le=1)
    retries: int = Field(2, ge=0, le=100)
    checkpoint_seconds: float = Field(60, gt=0)
    trial_seconds: float | None = Field(None, gt=0)
    trial_gigabytes: float | None = Field(None, gt=0)

    @model_validator(mode="after")
    def _primary_ratio_is_run(self) -> Self:
        if self.primary_ratio and self.primary_ratio not in self.ratios:
            raise StudyError(f"the primary ratio {self.primary_ratio} is not among the ratios")
        return self

    @classmethod
    def of(cls, **settings: Any) -> Self:
        """A validated study. A setting of None keeps its default."""
        try:
            return cls(**{name: value for name, value in settings.items() if value is not None})
        except ValidationError as error:
            raise invalid(error, "study", cls.model_fields) from None

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a YAML file, whose paths are relative to its own folder."""
        if path.suffix.lower() not in (".yaml", ".yml", ".json"):
            raise StudyError(f"{path} is not a study's .yaml file; for data, use --dataset {path}")
        try:
            settings = yaml.safe_load(path.read_bytes())
        except yaml.YAMLError as error:
            raise StudyError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
        if not isinstance(settings, dict):
            raise StudyError(f"{path} must hold settings such as `methods: [jitter]`")
        study = cls.of(**{str(name).replace("-", "_"): value for name, value in settings.items()})
        return study.anchored(path.parent)

    def anchored(self, folder: Path) -> Self:
        """The same study, with its relative paths taken from `folder` and made absolute."""

        def anchor(path: str | Path) -> str:
            return str((folder / Path(path).expanduser()).absolute())

        return self.changed(
            datasets=[anchor(d) if Path(anchor(d)).exists() else d for d in self.datasets],
            plugins=[anchor(plugin) for plugin in self.plugins],
            data_dir=self.data_dir and anchor(self.data_dir),
            intervals=self.intervals and anchor(self.intervals),
        )

    def changed(self, **settings: Any) -> Self:
        """A copy in which `settings` win. Options are merged; None changes nothing."""
        given = {name: value for name, value in settings.items() if value is not None}
        options = {owner: dict(values) for owner, values in self.options.items()}
        for owner, values in given.pop("options", {}).items():
            options.setdefault(owner, {}).update(values)
        return self.of(**{**self.model_dump(), **given, "options": options})

    def to_yaml(self) -> str:
        settings = self.model_dump(mode="json", exclude_none=True, fallback=repr)
        return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)

    @property
    def reading(self) -> Reading:
        return Reading(**{field.name: getattr(self, field.name) for field in fields(Reading)})
