//! Immutable files of named sections: checksummed, mapped, and published atomically.
//!
//! Opening a file reads only its directory. Each 1 KiB block is checked the first time it is used, so damage gives an
//! [`Error`] that names the file, never wrong data. All I/O goes through a [`Disk`], which a test can replace.
//!
//! ```
//! use std::sync::Arc;
//! use edgematch_pages::{Disk, OsDisk, Reader, publish};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("primes");
//! let disk: Arc<dyn Disk> = Arc::new(OsDisk::new());
//! publish(&disk, &path, |writer| writer.section("primes", &[2u32, 3, 5, 7]))?;
//!
//! let primes = Reader::open(&disk, &path)?.section("primes")?;
//! assert_eq!(primes.get::<u32>(1..3)?, [3, 5]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(target_endian = "big")]
compile_error!("sections are little-endian and are used in place");

mod disk;
mod error;
mod layout;
mod os;
mod prefetch;
mod reader;
mod writer;

pub use disk::{Disk, DiskFile, DiskLock, Mapping};
pub use error::{Error, ErrorKind, IoContext, Result};
pub use layout::FORMAT_VERSION;
pub use os::OsDisk;
pub use prefetch::prefetch;
pub use reader::{Reader, Section};
pub use writer::{Writer, publish};
