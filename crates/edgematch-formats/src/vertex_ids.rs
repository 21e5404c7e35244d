//! From the ids that a file gives its vertices to their positions.

use edgematch_graph::{Table, Text, Value};
use foldhash::{HashMap, HashMapExt};

use crate::error::{Cause, excerpt};

/// As in networkx, 1 and 1.0 are one vertex, and "1" is another.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Whole(i128),
    Text(Text),
    Other(String),
}

impl Key {
    fn of(id: &Value) -> Self {
        match id {
            Value::Int(number) => Self::Whole(*number),
            Value::Float(number) if *number as i128 as f64 == *number => Self::Whole(*number as i128),
            Value::Text(text) => Self::Text(text.clone()),
            other => Self::Other(other.to_string()),
        }
    }
}

/// The id that a format without types spells so: a whole number only if nothing of the spelling is lost.
pub(crate) fn written_id(text: &str) -> Value {
    let is_plain = matches!(text.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
    is_plain.then(|| text.parse::<i64>().ok()).flatten().map_or_else(|| text.into(), Value::from)
}

fn shown(id: &Value) -> String {
    match id {
        Value::Text(text) => excerpt(text),
        Value::List(_) | Value::Map(_) => excerpt(&id.to_string()),
        _ => id.to_string(),
    }
}

/// The ids of a graph's vertices.
#[derive(Default)]
pub(crate) struct VertexIds {
    count: usize,
    /// Both stay empty for as long as every id is its vertex's position.
    ids: Vec<Option<Value>>,
    positions: HashMap<Key, u32>,
}

impl VertexIds {
    /// Adds the next vertex. One without an id goes by its position.
    pub(crate) fn push(&mut self, id: Option<Value>) -> Result<(), Cause> {
        let position = self.count;
        let id = id.unwrap_or_else(|| position.into());
        self.count += 1;
        if self.ids.is_empty() {
            if id == position.into() {
                return Ok(());
            }
            self.positions = HashMap::with_capacity(position + 32);
            self.positions.extend((0..position as u32).map(|earlier| (Key::Whole(earlier.into()), earlier)));
            self.ids.extend((0..position).map(|earlier| Some(earlier.into())));
        }
        if self.positions.insert(Key::of(&id), position as u32).is_some() {
            return Err(Cause::RepeatedVertex(shown(&id)));
        }
        self.ids.push(Some(id));
        Ok(())
    }

    /// The position of the vertex that an edge names.
    pub(crate) fn position(&self, id: &Value) -> Result<u32, Cause> {
        self.find(id).ok_or_else(|| Cause::UnknownVertex(shown(id)))
    }

    /// The position of a vertex, which is added if it is new.
    pub(crate) fn find_or_push(&mut self, id: Value) -> Result<u32, Cause> {
        self.find(&id).map_or_else(|| self.push(Some(id)).map(|()| self.count as u32 - 1), Ok)
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    fn find(&self, id: &Value) -> Option<u32> {
        match Key::of(id) {
            Key::Whole(number) if self.ids.is_empty() => {
                (0..self.count as i128).contains(&number).then_some(number as u32)
            }
            key => self.positions.get(&key).copied(),
        }
    }

    /// Keeps the ids in the column `id`, unless they are the positions.
    pub(crate) fn store(self, vertices: &mut Table) {
        if !self.ids.is_empty() {
            vertices.set_column("id", self.ids);
        }
    }
}

impl From<edgematch_graph::UnknownVertex> for Cause {
    fn from(error: edgematch_graph::UnknownVertex) -> Self {
        Self::UnknownVertex(error.vertex.to_string())
    }
}
