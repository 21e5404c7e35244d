//! Drawings of why two graphs match, and galleries of hits and clusters.
//!
//! A page is one file, with no script and no use of the network. Ids, labels and properties stay text in it.
//!
//! ```
//! use edgematch::formats::molecule::from_smiles;
//! use edgematch::{Comparer, Schema};
//! use edgematch_report::{Explanation, save};
//!
//! let graphs = [from_smiles("Oc1ccccc1")?, from_smiles("Nc1ccccc1")?];
//! let schema = Schema::fit(&graphs)?;
//! let matching = Comparer::new(schema.clone())?.matching(&graphs[0], &graphs[1])?;
//! let page = Explanation::new(&schema, [&graphs[0], &graphs[1]], &matching).html();
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("why.html");
//! save(&path, &page)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

/// Appends formatted text to a string, which cannot fail.
macro_rules! put {
    ($out:expr, $($text:tt)*) => {{
        use std::fmt::Write;
        let _ = write!($out, $($text)*);
    }};
}

mod explanation;
mod figure;
mod gallery;
mod layout;
mod page;
mod picture;
mod scene;

pub use explanation::Explanation;
pub use gallery::Gallery;
pub use page::save;
