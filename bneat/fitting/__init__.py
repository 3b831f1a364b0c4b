"""From rows to a model, by the one path that the estimators and the study share."""
