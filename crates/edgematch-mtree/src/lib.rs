//! A disk-backed M-tree over any metric, and optimal multi-step search.
