"""This package checks a port against the reference, and imports only the reference.

Start with `check_port` in check.py, which runs the stages of docs/porting.md in turn.

A case is a request with its right result:
protocol.py    reads and writes requests and replies
oracle.py      answers a request by the reference
cases.py       puts the two together, and loads the test vectors

These make the cases:
tiny.py        draws tiny random ones
validity.py    changes a valid request to each side of each rule of section 10
lines.py       spells a request in odd ways, and writes lines that are no request
ladders.py     grows one dimension at a time, past the limits of integers and buffers
swarm.py       draws all sizes and settings together, with the tables and graphs of draws.py

These ask the port, and judge its reply:
process.py     calls a port, which is a function or a command
schedule.py    orders the large cases by the work that sizes.py estimates, and keeps the deadlines
compare.py     tells whether a reply agrees
edges.py       excuses a difference that hangs on rounding

These deal with a failure:
confirm.py     tries it again in fresh processes
shrink.py      makes its case smaller
explain.py     finds the step at which a search went wrong
replay.py      saves its requests, and reads them back
report.py      words the outcome, whether the port failed or not
"""
