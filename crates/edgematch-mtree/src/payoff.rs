//! Dropping a short cut for as long as it does not pay.

/// A success pays for about so many tries.
const EARNED: u8 = 4;
const MOST_CREDIT: u8 = 24;
/// Without credit, one chance in so many is still taken, to notice when it pays again.
const PROBE: u8 = 16;

/// The record of a short cut that changes no result.
#[derive(Clone, Copy, Debug)]
pub struct Payoff {
    credit: u8,
    chances: u8,
}

impl Default for Payoff {
    fn default() -> Self {
        Self { credit: MOST_CREDIT, chances: 0 }
    }
}

impl Payoff {
    /// Whether to try it this time.
    #[inline]
    pub fn tries(&mut self) -> bool {
        self.chances = self.chances.wrapping_add(1);
        self.credit > 0 || self.chances.is_multiple_of(PROBE)
    }

    /// Notes whether a try has paid, and returns that.
    #[inline]
    pub fn note(&mut self, paid: bool) -> bool {
        self.credit = if paid { MOST_CREDIT.min(self.credit + EARNED) } else { self.credit.saturating_sub(1) };
        paid
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn tries_grow_rare_while_they_fail_and_come_back_with_a_success() {
        let mut payoff = super::Payoff::default();
        let mut tried = |pays| (0..1000).filter(|_| payoff.tries().then(|| payoff.note(pays)).is_some()).count();
        assert!((60..100).contains(&tried(false)));
        assert!(tried(true) > 980);
    }
}
