//! GraphML, with the text and geometry that yEd keeps in its graphics.

use std::sync::{Arc, LazyLock};

use edgematch_graph::{Declaration, Graph, Profile, Side, Text, Value};
use foldhash::HashMap;

use super::Dialect;
use super::assemble::{self, EdgeNames, Row, truth};
use super::tree::Element;
use crate::error::{Cause, Fault, excerpt};
use crate::limits;
use crate::source::Omitted;
use crate::table::cell;

const EDGE: EdgeNames = EdgeNames { source: "source", target: "target", directed: "directed" };
/// The elements whose `data` is read.
const DOMAINS: [&str; 3] = ["node", "edge", "graph"];
const GEOMETRY: [&str; 4] = ["x", "y", "width", "height"];

static LAYOUT: LazyLock<Arc<Profile>> = LazyLock::new(|| {
    let attributes = GEOMETRY.map(|name| Declaration::display_only(Side::Vertex, name)).into();
    Arc::new(Profile { extractor: None, attributes })
});

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Truth,
    Whole,
    Real,
    Vector,
    Text,
    Graphics,
}

#[derive(Clone)]
struct Key {
    name: Text,
    kind: Type,
}

impl Key {
    fn value(&self, text: &str) -> Result<Option<Value>, Cause> {
        let number = |text: &str| match cell::number(text) {
            Some(number) => cell::finite(number, &self.name),
            None if cell::is_marker(text) => Ok(Value::Null),
            None => Err(Cause::Malformed(format!("`{}` is declared a number, but holds {}", self.name, excerpt(text)))),
        };
        Ok(Some(match self.kind {
            Type::Graphics => return Ok(None),
            _ if text.is_empty() => return Ok(None),
            Type::Text => text.into(),
            Type::Truth => truth(text, &self.name)?.into(),
            Type::Whole => number(text)?,
            Type::Real => number(text)?.as_number().into(),
            Type::Vector => Value::List(text.split(',').map(|item| number(item.trim())).collect::<Result<_, _>>()?),
        }))
    }
}

/// The keys that one of the `DOMAINS` may use.
#[derive(Clone, Default)]
struct Keys {
    by_id: HashMap<Text, Key>,
    defaults: Row,
}

#[derive(Clone, Default)]
pub(super) struct GraphMl {
    domains: [Arc<Keys>; 3],
}

impl Dialect for GraphMl {
    const ROOT: &'static str = "graphml";

    fn declare(&mut self, element: Element<'_>) -> Result<(), Fault> {
        if element.name() != "key" {
            return Ok(());
        }
        let id = element.required("id")?;
        let [name, kind, graphics, domain] = element.attributes(["attr.name", "attr.type", "yfiles.type", "for"])?;
        let kind = match kind.unwrap_or_default().to_ascii_lowercase().as_str() {
            _ if graphics.is_some() => Type::Graphics,
            "boolean" | "bool" => Type::Truth,
            "int" | "integer" | "long" | "short" => Type::Whole,
            "float" | "double" => Type::Real,
            "vector_int" | "vector_long" | "vector_float" | "vector_double" => Type::Vector,
            _ => Type::Text,
        };
        let key = Key { name: name.as_deref().unwrap_or(&id).into(), kind };
        let default = element.named("default").next().map_or(Ok(None), |default| key.value(default.text()));
        let default = default.map_err(|cause| element.blame(cause))?;
        let domain = domain.as_deref().unwrap_or("all");
        for (keys, own) in self.domains.iter_mut().zip(DOMAINS) {
            if domain.eq_ignore_ascii_case(own) || domain.eq_ignore_ascii_case("all") {
                let keys = Arc::make_mut(keys);
                keys.by_id.insert((&*id).into(), key.clone());
                keys.defaults.extend(default.clone().map(|value| (key.name.clone(), value)));
                limits::check_table(1, keys.by_id.len().max(keys.defaults.len()))
                    .map_err(|cause| element.blame(cause))?;
            }
        }
        Ok(())
    }

    fn graph(&self, element: Element<'_>, omitted: &Omitted) -> Result<Graph, Fault> {
        let [mode] = element.attributes(["edgedefault"])?;
        let directed = mode.map(|mode| mode.trim().eq_ignore_ascii_case("directed"));
        let mut has_layout = false;
        let mut graph = assemble::graph(element, &EDGE, directed, omitted, |part, side, row| {
            has_layout |= graphics(part, side, row)?;
            self.data(part, side as usize, row)
        })?;
        let mut properties = Row::new();
        self.data(element, 2, &mut properties)?;
        assemble::describe(&mut graph, element, properties)?;
        graph.profile = has_layout.then(|| LAYOUT.clone());
        Ok(graph)
    }
}

impl GraphMl {
    /// Adds an element's defaults, and then its `data`.
    fn data(&self, element: Element<'_>, domain: usize, row: &mut Row) -> Result<(), Fault> {
        let keys = &self.domains[domain];
        row.splice(..0, keys.defaults.iter().cloned());
        for data in element.named("data").filter(|data| data.children().next().is_none()) {
            let id = data.required("key")?;
            let key = keys.by_id.get(&*id).or_else(|| self.domains.iter().find_map(|other| other.by_id.get(&*id)));
            let undeclared = || data.blame(Cause::Malformed(format!("no `key` declares the id {}", excerpt(&id))));
            let key = key.ok_or_else(undeclared)?;
            match key.value(data.text()).map_err(|cause| data.blame(cause))? {
                Some(value) => row.push((key.name.clone(), value)),
                None if keys.defaults.iter().any(|(name, _)| *name == key.name) => {
                    row.push((key.name.clone(), Value::Null))
                }
                None => {}
            }
        }
        Ok(())
    }
}

/// Adds the first text and the first box in yEd's graphics, and tells whether there is a box.
fn graphics(element: Element<'_>, side: Side, row: &mut Row) -> Result<bool, Fault> {
    let (mut has_label, mut has_box) = (false, false);
    for part in element.named("data").flat_map(Element::descendants) {
        match part.name() {
            "NodeLabel" | "EdgeLabel" | "Label.Text" | "Label" if !has_label => {
                let [text] = part.attributes(["Text"])?;
                let text = text.as_deref().map_or(part.text(), str::trim);
                has_label = !text.is_empty();
                row.extend(has_label.then(|| ("label".into(), text.into())));
            }
            "Geometry" | "RectD" if side == Side::Vertex && !has_box => {
                has_box = true;
                for (name, text) in GEOMETRY.into_iter().zip(part.attributes(GEOMETRY)?) {
                    let number = text.and_then(|text| text.parse::<f64>().ok()).filter(|number| number.is_finite());
                    row.extend(number.map(|number| (name.into(), number.into())));
                }
            }
            _ => {}
        }
    }
    Ok(has_box)
}
