"""The protocol, its cases, and the checker of ports. Imports the reference."""
