//! The distinct rows of one side, kept once for a whole segment where there are few: the atoms of molecules, say.

use bytemuck::cast_slice;
use edgematch_distance::{Filter, Rows, Space};
use edgematch_graph::Side;
use edgematch_pages::{Reader, Section, Writer};

use crate::Result;

/// A table is given up beyond this many rows or words, as it would no longer stay in the cache.
const MOST_ROWS: usize = 1 << 14;
const MOST_WORDS: usize = 1 << 18;

/// Whether rows are worth remembering, after this many distinct ones in this many uses. Many that have hardly repeated
/// are measurements, and will not start to.
pub(super) fn may_repeat(distinct: usize, uses: usize) -> bool {
    distinct < 512 || 10 * distinct < 9 * uses
}

/// The distinct rows seen so far, numbered in order of first use.
#[derive(Default)]
pub(super) struct Dictionary {
    numbers: foldhash::HashMap<Box<[u64]>, u16>,
    rows: Rows,
    words: usize,
    /// How many rows have been offered, repeats included.
    uses: usize,
}

impl Dictionary {
    /// Adds rows. `None` if there are too many by now.
    pub fn add(mut self, rows: &Rows) -> Option<Self> {
        for row in rows.iter() {
            if !self.numbers.contains_key(cast_slice::<_, u64>(row)) {
                self.words += row.len();
                if self.rows.len() == MOST_ROWS || self.words > MOST_WORDS {
                    return None;
                }
                self.numbers.insert(cast_slice(row).into(), self.rows.len() as u16);
                self.rows.push(row);
            }
        }
        self.uses += rows.len();
        may_repeat(self.rows.len(), self.uses).then_some(self)
    }

    pub fn merge(self, other: &Self) -> Option<Self> {
        Self { uses: self.uses + other.uses - other.rows.len(), ..self }.add(&other.rows)
    }

    /// Whether the rows repeat enough to make up for looking them up.
    pub fn pays(&self) -> bool {
        self.rows.len() * 8 <= self.uses
    }

    /// The number of a row that was added.
    pub fn number(&self, row: &[f64]) -> u16 {
        self.numbers[cast_slice::<_, u64>(row)]
    }

    pub fn write(&self, space: &Space, filter: &Filter, side: Side, out: &mut Writer) -> Result<()> {
        let (mut coarse, mut starts) = (Vec::new(), vec![0u32]);
        out.begin(&side.qualify("rows"))?;
        for row in self.rows.iter() {
            out.write(row)?;
            filter.coarsen(space, side, row, &mut coarse);
            starts.push(starts[starts.len() - 1] + row.len() as u32);
        }
        out.section(&side.qualify("starts"), &starts)?;
        Ok(out.section(&side.qualify("coarse"), &coarse)?)
    }
}

/// A [`Dictionary`] in a file.
pub(super) struct SharedRows {
    rows: Section,
    starts: Section,
    coarse: Section,
}

impl SharedRows {
    pub fn open(file: &Reader, side: Side) -> Result<Option<Self>> {
        if !file.has(&side.qualify("rows")) {
            return Ok(None);
        }
        let section = |part| file.section(&side.qualify(part));
        Ok(Some(Self { rows: section("rows")?, starts: section("starts")?, coarse: section("coarse")? }))
    }

    #[inline]
    pub fn coarse(&self) -> Result<&[i16]> {
        Ok(self.coarse.all()?)
    }

    /// Makes `out` a copy of the rows with these numbers.
    #[inline]
    pub fn copy(&self, numbers: &[u16], out: &mut Rows) -> Result<()> {
        let (words, starts) = (self.rows.all::<f64>()?, self.starts.all::<u32>()?);
        out.clear();
        for &number in numbers {
            let range = starts.get(usize::from(number)..usize::from(number) + 2);
            let row = range.and_then(|range| words.get(range[0] as usize..range[1] as usize));
            out.push(row.ok_or_else(|| self.starts.damaged("a graph names a row that is not there"))?);
        }
        Ok(())
    }
}
