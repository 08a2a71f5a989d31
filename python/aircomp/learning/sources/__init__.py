"""Where data sets come from: the user's files, scikit-learn, or a download."""
