//! Ids from elsewhere than the format's own place for them.

use edgematch_graph::{Graph, Text, Value};

use crate::error::{Cause, excerpt};

/// What names each graph in place of its own id, which is kept as the property `title` unless there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IdFrom {
    /// The file and the position in it, as for a graph without an id.
    Position,
    /// The property of this name, which every graph must have.
    Property(Text),
}

/// `position`, or else the name of a property.
impl From<&str> for IdFrom {
    fn from(name: &str) -> Self {
        if name == "position" { Self::Position } else { Self::Property(name.into()) }
    }
}

impl IdFrom {
    /// Sets the id, which is left blank if it is to be generated.
    pub(crate) fn apply(&self, graph: &mut Graph) -> Result<(), Cause> {
        let id = match self {
            Self::Position => Text::default(),
            Self::Property(name) => {
                let alike = || graph.properties().iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
                match graph.property(name).or_else(|| alike().map(|(_, value)| value)).and_then(Value::label) {
                    Some(id) => id,
                    None if ["id", "title"].iter().any(|own| name.eq_ignore_ascii_case(own)) => return Ok(()),
                    None => {
                        return Err(Cause::Malformed(format!("there is no property {} to give the id", excerpt(name))));
                    }
                }
            }
        };
        let own = std::mem::replace(&mut graph.id, id);
        if !own.trim().is_empty() && !graph.id_is_generated && graph.property("title").is_none() {
            graph.set_property("title", own);
        }
        graph.id_is_generated = false;
        Ok(())
    }
}
