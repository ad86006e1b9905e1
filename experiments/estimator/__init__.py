"""The figures of the estimator and of its intervals. The pages here are the commands' output."""
