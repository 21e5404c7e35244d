//! Readers that turn files into edgematch graphs.
