//! Checksummed, mapped, atomically published files, for edgematch.
