"""Files, frames and labels, as columns. Imports the reference."""
