//! The positions of a segment's deleted graphs.

use std::sync::Arc;

/// A set of positions, a bit each. Clones share the bits until one changes.
#[derive(Clone, Default)]
pub(super) struct Deleted {
    words: Arc<Vec<u64>>,
    count: usize,
}

impl Deleted {
    /// The set with these bits, unless one is at or past `len`.
    pub fn from_words(words: &[u64], len: usize) -> Option<Self> {
        let end = words.last().map_or(0, |last| 64 * words.len() - last.leading_zeros() as usize);
        let count = words.iter().map(|word| word.count_ones() as usize).sum();
        (end <= len).then(|| Self { words: Arc::new(words.to_vec()), count })
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn contains(&self, position: u32) -> bool {
        self.words.get(position as usize / 64).is_some_and(|word| word >> (position % 64) & 1 == 1)
    }

    pub fn insert(&mut self, position: u32) {
        self.count += usize::from(!self.contains(position));
        let (words, word) = (Arc::make_mut(&mut self.words), position as usize / 64);
        words.resize(words.len().max(word + 1), 0);
        words[word] |= 1 << (position % 64);
    }
}
