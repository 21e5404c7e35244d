//! Varints, text and packed bits.

use super::Damaged;

const SHORT: Damaged = Damaged("it ends too early");

pub(super) fn put_varint(out: &mut Vec<u8>, mut number: u128) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub(super) fn put_signed(out: &mut Vec<u8>, number: i128) {
    put_varint(out, ((number << 1) ^ (number >> 127)) as u128);
}

pub(super) fn put_count(out: &mut Vec<u8>, count: usize) {
    put_varint(out, count as u128);
}

pub(super) fn put_text(out: &mut Vec<u8>, text: &str) {
    put_count(out, text.len());
    out.extend_from_slice(text.as_bytes());
}

/// The bits that a packed number below `bound` takes. Never 0, so that the input's length bounds their count.
fn width(bound: usize) -> u32 {
    (usize::BITS - bound.saturating_sub(1).leading_zeros()).clamp(1, u32::BITS)
}

pub(super) fn put_packed(out: &mut Vec<u8>, numbers: &[u32], bound: usize) {
    let width = width(bound);
    let (mut pending, mut bits) = (0u64, 0);
    for &number in numbers {
        pending |= u64::from(number) << bits;
        bits += width;
        if bits >= 32 {
            out.extend_from_slice(&(pending as u32).to_le_bytes());
            pending >>= 32;
            bits -= 32;
        }
    }
    out.extend_from_slice(&pending.to_le_bytes()[..bits.div_ceil(8) as usize]);
}

/// Packed numbers, read from the front.
pub(super) struct Packed<'a> {
    bytes: std::slice::Iter<'a, u8>,
    width: u32,
    pending: u64,
    bits: u32,
}

impl Packed<'_> {
    /// The next number, or 0 past the end.
    pub(super) fn pop(&mut self) -> u32 {
        while self.bits < self.width {
            self.pending |= u64::from(self.bytes.next().copied().unwrap_or(0)) << self.bits;
            self.bits += 8;
        }
        let number = self.pending & ((1 << self.width) - 1);
        self.pending >>= self.width;
        self.bits -= self.width;
        number as u32
    }
}

/// The part of a record that is still to be read.
pub(super) struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub(super) fn remaining(&self) -> usize {
        self.0.len()
    }

    pub(super) fn byte(&mut self) -> Result<u8, Damaged> {
        self.0.split_off_first().copied().ok_or(SHORT)
    }

    pub(super) fn take(&mut self, len: usize) -> Result<&'a [u8], Damaged> {
        self.0.split_off(..len).ok_or(SHORT)
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N], Damaged> {
        self.take(N)?.try_into().map_err(|_| SHORT)
    }

    #[inline]
    pub(super) fn varint(&mut self) -> Result<u128, Damaged> {
        let mut number = 0;
        for shift in (0..u128::BITS).step_by(7) {
            let byte = self.byte()?;
            number |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Damaged("a number is too long"))
    }

    pub(super) fn signed(&mut self) -> Result<i128, Damaged> {
        self.varint().map(|zigzag| (zigzag >> 1) as i128 ^ -((zigzag & 1) as i128))
    }

    pub(super) fn count(&mut self) -> Result<usize, Damaged> {
        u32::try_from(self.varint()?).map(|count| count as usize).map_err(|_| Damaged("a count is too large"))
    }

    /// A text's bytes, not checked for UTF-8.
    pub(super) fn blob(&mut self) -> Result<&'a [u8], Damaged> {
        let len = self.count()?;
        self.take(len)
    }

    pub(super) fn text(&mut self) -> Result<&'a str, Damaged> {
        let len = self.count()?;
        self.text_of(len)
    }

    pub(super) fn text_of(&mut self, len: usize) -> Result<&'a str, Damaged> {
        str::from_utf8(self.take(len)?).map_err(|_| Damaged("text is not UTF-8"))
    }

    pub(super) fn packed(&mut self, count: usize, bound: usize) -> Result<Packed<'a>, Damaged> {
        let width = width(bound);
        let bytes = self.take(count.checked_mul(width as usize).ok_or(SHORT)?.div_ceil(8))?;
        Ok(Packed { bytes: bytes.iter(), width, pending: 0, bits: 0 })
    }

    /// Reads `count` items. The count may be damaged, so it is trusted with little memory in advance.
    pub(super) fn repeat<T>(
        &mut self,
        count: usize,
        mut read: impl FnMut(&mut Self) -> Result<T, Damaged>,
    ) -> Result<Vec<T>, Damaged> {
        let mut items = Vec::with_capacity(count.min(self.remaining()).min(1024));
        for _ in 0..count {
            items.push(read(self)?);
        }
        Ok(items)
    }
}
