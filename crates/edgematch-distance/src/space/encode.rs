//! From a graph to the rows and elements that a matching reads.

use edgematch_graph::{Column, Graph, Kind, Side, Value};

use super::field::{hash_label, hashed_word, mix};
use super::{MISSING, Mode, Space};
use crate::datum::{Datum, count_degrees, refuse};
use crate::{DEGREE, Error, Isolated, NEIGHBORHOOD};

/// Rows of words, one for each vertex or each kind of edge.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    words: Vec<f64>,
    ends: Vec<usize>,
}

impl Rows {
    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// One row.
    #[inline]
    pub fn get(&self, row: usize) -> &[f64] {
        &self.words[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    /// All rows.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    /// Adds a row.
    #[inline]
    pub fn push(&mut self, row: &[f64]) {
        self.words.extend_from_slice(row);
        self.ends.push(self.words.len());
    }

    /// Becomes a copy of the first `count` rows in `words`, and returns the words after them.
    #[inline]
    pub fn assign<'a>(&mut self, space: &Space, side: Side, count: usize, words: &'a [f64]) -> &'a [f64] {
        let (fields, mut end) = (space.fields(side), 0);
        self.clear();
        self.ends.extend((0..count).map(|_| {
            end += fields.row_length(&words[end..]);
            end
        }));
        self.words.extend_from_slice(&words[..end]);
        &words[end..]
    }

    /// Removes all rows, and keeps their memory.
    pub fn clear(&mut self) {
        self.words.clear();
        self.ends.clear();
    }

    /// A hash of a row. Equal rows have equal bits, as no word is NaN or -0.
    #[inline]
    pub(crate) fn hash(row: &[f64]) -> u64 {
        let step = |hash: u64, word: &f64| (hash.rotate_left(29) ^ word.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        // Four chains, as each step waits for the one before it.
        let (fours, rest) = row.as_chunks::<4>();
        let chains = fours.iter().fold([0; 4], |chains, four| std::array::from_fn(|at| step(chains[at], &four[at])));
        let joined = chains[0] ^ chains[1].rotate_left(16) ^ chains[2].rotate_left(32) ^ chains[3].rotate_left(48);
        mix(rest.iter().fold(joined, step))
    }
}

/// What a matching pairs up: an edge, or a vertex as a loop on itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Element {
    /// The position of its source.
    pub source: u16,
    /// The position of its target.
    pub target: u16,
    /// Its row among [`Encoded::kinds`].
    pub kind: u16,
}

/// A graph as one [`Space`] sees it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Encoded {
    /// A row for each vertex, in the graph's order.
    pub vertices: Rows,
    /// The distinct rows of the edges' own attributes.
    pub kinds: Rows,
    /// The graph's edges in its order, and then the loops that stand for vertices: all of them when vertices are
    /// compared, else the isolated ones if they count.
    pub elements: Vec<Element>,
    /// How many of the elements are the graph's edges.
    pub edges: usize,
    /// How many of the first elements the matching leaves out: the edges, when vertices are compared.
    pub skipped: usize,
}

impl Encoded {
    /// The elements that the matching pairs up.
    #[inline]
    pub fn matched(&self) -> &[Element] {
        &self.elements[self.skipped..]
    }

    /// The graph with equal vertices taken as one. Its matching distances are the same, and quicker to compute.
    #[must_use]
    pub fn merged(mut self) -> Self {
        let places;
        (self.vertices, places) = distinct(&self.vertices);
        for element in &mut self.elements {
            (element.source, element.target) =
                (places[usize::from(element.source)], places[usize::from(element.target)]);
        }
        self
    }

    /// The rows of one side.
    pub fn rows(&self, side: Side) -> &Rows {
        if side == Side::Vertex { &self.vertices } else { &self.kinds }
    }
}

impl Space {
    /// Encodes a graph, or refuses it if a value does not fit the schema.
    pub fn encode(&self, graph: &Graph) -> Result<Encoded, Error> {
        let mut degrees = Vec::new();
        count_degrees(graph, &mut degrees)?;
        let mode = self.mode();
        let counted = |degree: u32| mode == Mode::Vertices || degree == 0 && self.schema.isolated == Isolated::Count;
        let loops = (0..degrees.len() as u32).filter(|&vertex| counted(degrees[vertex as usize]));
        let ends: Vec<_> = graph.ends().iter().copied().chain(loops.map(|vertex| [vertex; 2])).collect();

        let (kinds, kind_of) = distinct(&self.rows(graph, Side::Edge, ends.len(), &degrees)?);
        let element = |(&[source, target], kind): (&[u32; 2], u16)| Element {
            source: source as u16,
            target: target as u16,
            kind,
        };
        Ok(Encoded {
            vertices: self.rows(graph, Side::Vertex, degrees.len(), &degrees)?,
            kinds,
            elements: ends.iter().zip(kind_of).map(element).collect(),
            edges: graph.ends().len(),
            skipped: if mode == Mode::Vertices { graph.ends().len() } else { 0 },
        })
    }

    /// Encodes a query. Unlike a stored graph, it is refused if it has attributes but none that the schema states.
    pub fn encode_query(&self, graph: &Graph) -> Result<Encoded, Error> {
        let mut stated = self.schema.all().filter(|(_, attribute)| !attribute.is_derived());
        if !stated.any(|(side, attribute)| graph.table(side).column(&attribute.name).is_some()) {
            let mut survey = crate::Survey::new(&self.schema.clone().into(), None);
            survey.add(graph)?;
            survey.check_overlap(&self.schema)?;
        }
        self.encode(graph)
    }

    /// `count` rows of one side. Those past the graph's own have every value missing.
    fn rows(&self, graph: &Graph, side: Side, count: usize, degrees: &[u32]) -> Result<Rows, Error> {
        let fields = self.fields(side);
        let width = fields.plain.len();
        let mut plain = vec![MISSING; count * width];
        let mut finder = Finder::new(graph, side);
        for (place, field) in fields.plain.iter().enumerate() {
            let (name, kind) = (field.attribute.name.as_str(), field.attribute.kind);
            let mut set = |row: usize, word| plain[row * width + place] = word;
            match name {
                DEGREE => degrees.iter().enumerate().for_each(|(row, &degree)| match kind {
                    Kind::Number => set(row, field.word(&Datum::Number(degree.into()))),
                    _ => set(row, field.word(&Datum::Label(&degree.into()))),
                }),
                NEIGHBORHOOD => self
                    .neighborhoods(graph)
                    .into_iter()
                    .enumerate()
                    .for_each(|(row, hash)| set(row, hashed_word(hash))),
                _ => {
                    for (row, value) in finder.find(name).into_iter().flat_map(Column::iter) {
                        let datum =
                            Datum::read(value, kind, None).map_err(|why| refuse(graph, side, row, name, why))?;
                        set(row, field.word(&datum));
                    }
                }
            }
        }
        if fields.rich.is_empty() {
            return Ok(Rows { words: plain, ends: (1..=count).map(|row| row * width).collect() });
        }
        let columns: Vec<_> = fields.rich.iter().map(|field| finder.find(&field.attribute.name)).collect();
        let mut rows = Rows::default();
        for row in 0..count {
            rows.words.extend_from_slice(&plain[row * width..][..width]);
            for (field, column) in fields.rich.iter().zip(&columns) {
                let attribute = &field.attribute;
                let value = column.and_then(|column| column.get(row)).unwrap_or(&Value::Null);
                let datum = Datum::read(value, attribute.kind, attribute.length())
                    .map_err(|why| refuse(graph, side, row, &attribute.name, why))?;
                field.append(&datum, &mut rows.words);
            }
            rows.ends.push(rows.words.len());
        }
        Ok(rows)
    }

    /// For each vertex, a hash of its labels and the multiset of (direction, edge's labels, other end's labels).
    fn neighborhoods(&self, graph: &Graph) -> Vec<u64> {
        let [own, edges] = Side::BOTH.map(|side| {
            let mut hashes = vec![0u64; graph.table(side).len()];
            let mut finder = Finder::new(graph, side);
            let labels = self.schema.attributes(side).iter().filter(|a| a.kind == Kind::Label && !a.is_derived());
            for (place, attribute) in labels.enumerate() {
                let values = finder.find(&attribute.name).into_iter().flat_map(Column::iter);
                for (row, value) in values.filter(|(_, value)| !value.is_missing()) {
                    hashes[row] = mix(hashes[row] ^ hash_label(value)).wrapping_add(place as u64);
                }
            }
            hashes
        });
        // A sum of hashes does not depend on their order.
        let mut sums: Vec<u64> = own.iter().map(|&labels| mix(labels)).collect();
        for (&[source, target], edge) in graph.ends().iter().zip(edges) {
            for (here, there, incoming) in [(source, target, false), (target, source, self.schema.directed)] {
                let end = mix(mix(edge ^ u64::from(incoming)).wrapping_add(own[there as usize]));
                sums[here as usize] = sums[here as usize].wrapping_add(end);
            }
        }
        sums.into_iter().map(mix).collect()
    }
}

/// Finds attributes by name, at once if they are asked for in the graph's own order.
struct Finder<'a> {
    columns: Vec<&'a Column>,
    next: usize,
}

impl<'a> Finder<'a> {
    fn new(graph: &'a Graph, side: Side) -> Self {
        Self { columns: graph.attributes(side).collect(), next: 0 }
    }

    fn find(&mut self, name: &str) -> Option<&'a Column> {
        let mut places = (self.next..self.columns.len()).chain(0..self.next);
        let place = places.find(|&place| self.columns[place].name() == name)?;
        self.next = place + 1;
        Some(self.columns[place])
    }
}

/// The distinct rows in order of first use, and each row's place among them.
pub(crate) fn distinct(rows: &Rows) -> (Rows, Vec<u16>) {
    let mut kept = Rows { words: Vec::with_capacity(rows.words.len()), ends: Vec::with_capacity(rows.len()) };
    let mut slots = vec![u16::MAX; (2 * rows.len()).next_power_of_two()];
    let mask = slots.len() - 1;
    let place_of = |row| {
        let mut slot = Rows::hash(row) as usize & mask;
        while slots[slot] != u16::MAX && kept.get(slots[slot].into()) != row {
            slot = (slot + 1) & mask;
        }
        if slots[slot] == u16::MAX {
            slots[slot] = kept.len() as u16;
            kept.push(row);
        }
        slots[slot]
    };
    let places = rows.iter().map(place_of).collect();
    (kept, places)
}
