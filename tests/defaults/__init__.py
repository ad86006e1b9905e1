"""Under default settings the tools give the right result, or refuse. Beside each refusal stands the
ordinary input nearest to it, which must still run."""
