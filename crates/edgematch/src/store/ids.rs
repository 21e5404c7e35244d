//! The id index: a hash table with linear probing, the same in memory and on disk.
//!
//! A slot is 0, or a position plus one under 11 bits of the id's hash. Ids are not repeated here: a slot whose bits
//! agree is only a candidate, to be confirmed against its record.

use std::hash::{BuildHasher, RandomState};

use super::deleted::Deleted;

const POSITION_BITS: u32 = 21;
const POSITION_MASK: u32 = (1 << POSITION_BITS) - 1;

/// The most records that one table serves.
pub(super) const MAX_RECORDS: usize = 2_000_000;
const _: () = assert!(MAX_RECORDS <= POSITION_MASK as usize);

/// A number that no input can foresee, so that none can be made to collide.
pub(super) fn random_seed() -> u64 {
    RandomState::new().hash_one(())
}

pub(super) fn hash(id: &str, seed: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(id.as_bytes(), seed)
}

/// The slots of a table of `len`, in the order in which `hash` tries them.
fn probes(hash: u64, len: usize) -> impl Iterator<Item = usize> {
    let home = ((u128::from(hash) * len as u128) >> 64) as usize;
    (home..len).chain(0..home)
}

fn tag(hash: u64) -> u32 {
    (hash as u32) << POSITION_BITS
}

fn position(slot: u32) -> u32 {
    (slot & POSITION_MASK).wrapping_sub(1)
}

/// The first candidate for `hash` that `confirm` accepts, in a table of `len` slots.
pub(super) fn find<E>(
    hash: u64,
    len: usize,
    slot_at: impl Fn(usize) -> Result<u32, E>,
    mut confirm: impl FnMut(u32) -> Result<bool, E>,
) -> Result<Option<u32>, E> {
    for place in probes(hash, len) {
        match slot_at(place)? {
            0 => break,
            slot if slot & !POSITION_MASK == tag(hash) && confirm(position(slot))? => return Ok(Some(position(slot))),
            _ => {}
        }
    }
    Ok(None)
}

/// Enters a position in a table with room for it. It may take a deleted record's slot, so that an id that is
/// replaced again and again builds no long chain.
pub(super) fn insert(table: &mut [u32], hash: u64, new: u32, deleted: &Deleted) {
    let free = probes(hash, table.len()).find(|&place| table[place] == 0 || deleted.contains(position(table[place])));
    table[free.expect("a table has more slots than records")] = tag(hash) | (new + 1);
}

/// A table of `len` slots, for the records with these hashes that are not deleted.
pub(super) fn table(hashes: &[u64], deleted: &Deleted, len: usize) -> Vec<u32> {
    let mut table = vec![0; len];
    for (position, &hash) in (0..).zip(hashes).filter(|&(position, _)| !deleted.contains(position)) {
        insert(&mut table, hash, position, deleted);
    }
    table
}
