//! Schemas, matching distances and their bounds, for edgematch.
