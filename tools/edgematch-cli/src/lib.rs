//! The edgematch command.
