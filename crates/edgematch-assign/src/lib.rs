//! Vectorized solvers for the linear assignment problem.
