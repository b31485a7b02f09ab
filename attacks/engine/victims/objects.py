"""Python objects as they are: a scikit-learn model, a Hugging Face pipeline, or a function."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from attacks.engine.language.window import window_of
from attacks.engine.victims.function import DataGlimpse, FunctionVictim
from attacks.errors import InputError


def object_victim(model: Any, glimpse: Callable[[], DataGlimpse]) -> FunctionVictim:
    """Each kind is known by its attributes, so that neither library need be installed."""
    if hasattr(model, "fit") and hasattr(model, "predict"):
        if not hasattr(model, "classes_"):
            raise InputError("The scikit-learn model is no classifier, or has not been fitted.", "victim")
        return FunctionVictim(_most_telling_method(model), model.classes_)
    if getattr(model, "task", None) in ("text-classification", "sentiment-analysis"):
        names = model.model.config.id2label
        window = window_of(model.model, model.tokenizer)
        classify = partial(model, top_k=None, truncation=True, max_length=window, function_to_apply="softmax")
        return FunctionVictim(classify, [names[number] for number in sorted(names)])
    return FunctionVictim(model, glimpse=glimpse)


def _most_telling_method(estimator: Any) -> Callable[[list[str]], Any]:
    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba
    if not hasattr(estimator, "decision_function"):
        return estimator.predict
    if len(estimator.classes_) > 2:
        return estimator.decision_function
    return lambda texts: np.outer(estimator.decision_function(texts), [-0.5, 0.5])  # one number: the second's lead
