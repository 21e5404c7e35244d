//! The lossless binary record of a graph.
//!
//! A record is self-contained. It keeps the id, `directed`, `multigraph`, the properties, the ends, and every column
//! in order, with absent apart from null, whole numbers apart from floats, and floats bit for bit. It keeps neither
//! [`Graph::profile`] nor [`Graph::id_is_generated`].
//!
//! ```
//! use edgematch_graph::{Graph, record};
//!
//! let mut graph = Graph::new("helium");
//! graph.set_property("mass", 4.003);
//! graph.add_vertex([("element", "He")]);
//!
//! let mut bytes = Vec::new();
//! record::encode(&graph, &mut bytes);
//! assert_eq!(record::id(&bytes)?, "helium");
//! assert_eq!(record::decode(&bytes)?, graph);
//! # Ok::<(), record::Damaged>(())
//! ```
//!
//! # Layout
//!
//! Counts are LEB128 varints. Fixed-width numbers and packed bits are little-endian.
//!
//! ```text
//! record  = text(id) entries(properties) flags count(vertices) count(edges) ends table(vertices) table(edges)
//! text    = count(bytes) UTF-8
//! entries = count (text value)*
//! flags   = one byte: directed + 3 * multigraph, each 0 (not said), 1 (false) or 2 (true)
//! ends    = packed(source and target of each edge, below the number of vertices)
//! table   = count(columns) column*
//! column  = text(name) count(rows; any later ones are absent) count(dictionary entries) cells
//! cells   = cell for each row                                              if the dictionary is empty
//!         | cell for each entry, packed(entry of each row)                 otherwise
//! cell    = 0 (absent) | value
//! packed  = numbers below n in max(1, ceil(log2 n)) bits each, padded to a byte
//! ```
//!
//! | first byte of a value | meaning | followed by |
//! |---|---|---|
//! | 1, 2, 3 | null, false, true | |
//! | 4 | whole number | zigzag varint |
//! | 5, 6 | float | `f64`, `f32` |
//! | 7 | list | count, values |
//! | 8 | map | entries |
//! | 9 | text | text |
//! | 16 + k, k ≤ 9 | the float m / 10ᵏ | m as a zigzag varint |
//! | 32 + n, n < 96 | text of n bytes | UTF-8 |
//! | 128 + n | the whole number n | |
//!
//! # Damage
//!
//! No input makes a reader panic. A dictionary holds only values that own no heap memory and every row takes at least
//! one bit, so decoding allocates at most a fixed multiple of the input's length. A record has no checksum of its own.

mod bytes;
mod column;
mod value;

use crate::{Graph, Side, Text, Value};
use bytes::{Input, put_count, put_packed, put_text};

/// The bytes are not a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a graph's record is damaged: {0}")]
pub struct Damaged(&'static str);

const FLAGS: [Option<bool>; 3] = [None, Some(false), Some(true)];

/// Appends the record of `graph` to `out`.
///
/// A value nested deeper than [`MAX_NESTING`](crate::MAX_NESTING) cannot be read back, so refuse a graph for which
/// [`Graph::is_too_deep`] holds before storing it.
pub fn encode(graph: &Graph, out: &mut Vec<u8>) {
    let flag = |said: Option<bool>| said.map_or(0, |truth| 1 + u8::from(truth));
    put_text(out, &graph.id);
    value::put_entries(out, graph.properties());
    out.push(flag(graph.directed) + 3 * flag(graph.multigraph));
    put_count(out, graph.vertices().len());
    put_count(out, graph.ends().len());
    put_packed(out, graph.ends().as_flattened(), graph.vertices().len());
    for side in Side::BOTH {
        column::put_table(out, graph.table(side));
    }
}

/// The graph whose record is exactly these bytes.
pub fn decode(record: &[u8]) -> Result<Graph, Damaged> {
    let mut input = Input::new(record);
    let id = input.text()?;
    let properties = value::entries(&mut input, crate::MAX_NESTING)?;
    let flags = usize::from(input.byte()?);
    let multigraph = *FLAGS.get(flags / 3).ok_or(Damaged("unknown flags"))?;
    let (vertex_count, edge_count) = (input.count()?, input.count()?);
    let mut packed = input.packed(edge_count.saturating_mul(2), vertex_count)?;
    let ends = (0..edge_count).map(|_| [packed.pop(), packed.pop()]).collect();
    let vertices = column::table(&mut input, vertex_count)?;
    let edges = column::table(&mut input, edge_count)?;
    if input.remaining() > 0 {
        return Err(Damaged("bytes follow its end"));
    }
    let mut graph = Graph::from_tables(id, vertices, ends, edges).map_err(|_| Damaged("an edge ends at no vertex"))?;
    graph.directed = FLAGS[flags % 3];
    graph.multigraph = multigraph;
    graph.properties = properties;
    Ok(graph)
}

/// The graph's id, without reading the rest.
pub fn id(record: &[u8]) -> Result<&str, Damaged> {
    Input::new(record).text()
}

/// The graph's properties, without reading its vertices and edges.
pub fn properties(record: &[u8]) -> Result<Vec<(Text, Value)>, Damaged> {
    let mut input = Input::new(record);
    input.blob()?;
    value::entries(&mut input, crate::MAX_NESTING)
}

/// One property of the graph, without building the others.
pub fn property(record: &[u8], name: &str) -> Result<Option<Value>, Damaged> {
    let mut input = Input::new(record);
    input.blob()?;
    for _ in 0..input.count()? {
        if input.blob()? == name.as_bytes() {
            return value::value(&mut input, crate::MAX_NESTING).map(Some);
        }
        value::skip(&mut input)?;
    }
    Ok(None)
}
