"""Files, frames and labels, as columns."""
