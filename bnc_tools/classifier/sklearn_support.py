"""What scikit-learn asks of an estimator or a scorer, for programs that use it."""

import sys
from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

Request: TypeAlias = bool | str | None  # to pass it on, under another name, or not yet said
_Raised = TypeVar("_Raised", bound=Exception)


def its_own(name: str, otherwise: type[_Raised]) -> type[_Raised]:
    """scikit-learn's exception or warning, if the program has imported scikit-learn."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)


def is_routing() -> bool:
    """Whether the program has turned metadata routing on."""
    sklearn = sys.modules.get("sklearn")
    return bool(sklearn and sklearn.get_config().get("enable_metadata_routing"))


def routing(owner: str, requests: Mapping[str, Mapping[str, Request]]) -> Any:
    """For metadata routing: the arguments that each method takes."""
    from sklearn.utils.metadata_routing import MetadataRequest

    found = MetadataRequest(owner=owner)
    for method, arguments in requests.items():
        for name, request in arguments.items():
            getattr(found, method).add_request(param=name, alias=request)
    return found


def classifier_tags() -> object:
    from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

    return Tags(
        "classifier",
        TargetTags(required=True),
        classifier_tags=ClassifierTags(),
        input_tags=InputTags(allow_nan=True, string=True),
    )
