//! The Levenshtein distance, by Myers' bit-parallel algorithm in strips of 64 characters.

/// The fewest insertions, deletions and substitutions that turn one text into the other. A word is a code point.
pub(crate) fn levenshtein(a: &[f64], b: &[f64]) -> usize {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    // The step from one column of the table to the next, along the lower edge of the strips so far.
    let (mut small, mut large) = ([1i8; 128], Vec::new());
    let steps = small.get_mut(..short.len()).unwrap_or_else(|| {
        large.resize(short.len(), 1);
        &mut large
    });
    for strip in long.chunks(64) {
        let mut ascii = [0u64; 128];
        for (bit, &character) in strip.iter().enumerate() {
            if let Some(places) = ascii.get_mut(character as u32 as usize) {
                *places |= 1 << bit;
            }
        }
        let (mut up, mut down, last) = (u64::MAX, 0, strip.len() - 1);
        for (step, &character) in steps.iter_mut().zip(short) {
            let equal = ascii.get(character as u32 as usize).copied().unwrap_or_else(|| {
                strip.iter().enumerate().map(|(bit, &other)| u64::from(other == character) << bit).sum()
            });
            let (rose, fell) = (u64::from(*step > 0), u64::from(*step < 0));
            let (vertical, equal) = (equal | down, equal | fell);
            let horizontal = ((equal & up).wrapping_add(up) ^ up) | equal;
            let (rises, falls) = (down | !(horizontal | up), up & horizontal);
            *step = (rises >> last & 1) as i8 - (falls >> last & 1) as i8;
            let (rises, falls) = (rises << 1 | rose, falls << 1 | fell);
            (up, down) = (falls | !(vertical | rises), rises & vertical);
        }
    }
    long.len().saturating_add_signed(steps.iter().map(|&step| isize::from(step)).sum())
}

#[cfg(test)]
mod tests {
    #[test]
    fn equals_the_plain_table() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..400 {
            let [a, b] = [(); 2].map(|()| {
                let length = random.usize(..200) >> random.u32(..6);
                (0..length).map(|_| ['a', 'b', 'c', 'é', '語'][random.usize(..5)]).collect::<String>()
            });
            let words = |text: &str| text.chars().map(|c| f64::from(u32::from(c))).collect::<Vec<_>>();
            assert_eq!(super::levenshtein(&words(&a), &words(&b)), strsim::levenshtein(&a, &b), "{a} {b}");
        }
    }
}
