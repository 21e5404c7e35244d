//! Which segments are merged, and the merging.

use super::records::MAX_BYTES;
use super::segment::{self, Segment};
use super::spool::Spool;
use super::transaction::NewFiles;
use crate::{Control, Result};

/// How eagerly a commit merges. Segments in memory always go to disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Merge {
    /// No more than that.
    Nothing,
    /// Enough to keep segments few and deleted graphs rare.
    Tiers,
    /// All that can be gained.
    All,
}

/// How many of these sizes, smallest first, to merge so that each of the rest is over half the sum before it.
///
/// The sums then grow geometrically, so there are O(log n) segments. A graph is rewritten only into a segment three
/// times as large as its last.
/// `extra` is the size of what is being rewritten anyway.
pub(super) fn tiers(sizes: impl Iterator<Item = usize>, extra: usize) -> usize {
    let (mut sum, mut count) = (extra, 0);
    for (place, size) in sizes.enumerate() {
        if 2 * size <= sum {
            count = place + 1;
        }
        sum += size;
    }
    count
}

/// Splits the segments into those that stay and those to be merged. Those without a live graph are in neither.
pub(super) fn choose(mut segments: Vec<Segment>, merge: Merge, limit: usize) -> (Vec<Segment>, Vec<Segment>) {
    segments.retain(|segment| segment.live() > 0);
    segments.sort_by_key(Segment::live);
    let (mut chosen, rest): (Vec<_>, Vec<_>) = segments.into_iter().partition(|segment| match merge {
        _ if segment.number.is_none() => true,
        Merge::Nothing => false,
        Merge::Tiers => 3 * segment.deleted.count() > segment.records.len(),
        Merge::All => segment.deleted.count() > 0,
    });
    // In tiers, a segment past half the limits is left alone: merging it would gain little for the most work.
    let share = if merge == Merge::All { 1 } else { 2 };
    let is_full = |segment: &Segment| share * segment.live() >= limit || segment.records.size() >= MAX_BYTES / share;
    let (mut kept, mut small): (Vec<_>, Vec<_>) = rest.into_iter().partition(is_full);
    let count = match merge {
        Merge::Nothing => 0,
        Merge::Tiers => tiers(small.iter().map(Segment::live), segment::live(&chosen)),
        Merge::All if chosen.is_empty() && small.len() == 1 => 0,
        Merge::All => small.len(),
    };
    chosen.extend(small.drain(..count));
    kept.append(&mut small);
    (kept, chosen)
}

/// Copies the live records of `segments` into new ones.
pub(super) fn merge(
    segments: &[Segment],
    mut spool: Spool,
    mut files: Option<&mut NewFiles>,
    control: &Control,
) -> Result<Vec<Segment>> {
    let total = segment::live(segments);
    for (done, found) in (1..).zip(segment::in_order(segments.to_vec())) {
        let (place, at) = found?;
        let records = &segments[place].records;
        spool.push(records.id(at)?, records.insertion(at)?, records.bytes(at)?, files.as_deref_mut())?;
        control.step("merging", done, total)?;
    }
    spool.finish()
}

#[cfg(test)]
mod tests {
    #[test]
    fn tiers_keep_segments_few_and_rewrites_rare() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut sizes, mut total, mut rewritten) = (Vec::new(), 0, 0);
        for _ in 0..5000 {
            let new = rng.usize(1..200);
            let count = super::tiers(sizes.iter().copied(), new);
            let merged = new + sizes.drain(..count).sum::<usize>();
            sizes.insert(sizes.partition_point(|&size| size < merged), merged);
            (total, rewritten) = (total + new, rewritten + merged);
            assert!(sizes.len() as f64 <= (total as f64).log(1.5) + 1.0);
        }
        assert!(rewritten < 8 * total, "{rewritten} of {total}");
    }
}
