"""A user's own models: scikit-learn estimators, their features, and the checks around other people's code."""
