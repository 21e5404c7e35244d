//! GXL, as its standard has it and as the IAM graph database writes it.

use edgematch_graph::{Graph, MAX_NESTING, Value};

use super::Dialect;
use super::assemble::{self, EdgeNames, Row, truth};
use super::tree::Element;
use crate::error::{Cause, Fault, excerpt};
use crate::limits;
use crate::source::Omitted;
use crate::table::cell;

const EDGE: EdgeNames = EdgeNames { source: "from", target: "to", directed: "isdirected" };

#[derive(Clone, Default)]
pub(super) struct Gxl;

impl Dialect for Gxl {
    const ROOT: &'static str = "gxl";

    fn graph(&self, element: Element<'_>, omitted: &Omitted) -> Result<Graph, Fault> {
        let [mode, label] = element.attributes(["edgemode", "label"])?;
        let directed = !mode.is_some_and(|mode| mode.to_ascii_lowercase().contains("undirected"));
        let mut graph =
            assemble::graph(element, &EDGE, Some(directed), omitted, |part, _, row| read(part, row, omitted))?;
        let mut properties = Row::from_iter(label.map(|label| ("label".into(), (*label).into())));
        read(element, &mut properties, omitted)?;
        assemble::describe(&mut graph, element, properties)?;
        Ok(graph)
    }
}

fn read(element: Element<'_>, row: &mut Row, omitted: &Omitted) -> Result<(), Fault> {
    for child in element.children() {
        match child.name() {
            "type" => row.push(("type".into(), link(child)?)),
            "attr" => {
                let name = child.required("name")?;
                let holder = child.children().find(|holder| !matches!(holder.name(), "type" | "attr")).unwrap_or(child);
                let value = value(holder, &name, 0, omitted)?;
                row.extend((!value.is_missing()).then(|| (name.trim().into(), value)));
            }
            _ => {}
        }
    }
    Ok(())
}

fn link(element: Element<'_>) -> Result<Value, Fault> {
    let [link, bare] = element.attributes(["xlink:href", "href"])?;
    Ok(link.or(bare).as_deref().into())
}

/// Only the standard's own tags for text are trusted: IAM has numbers in `String`, and words in `int`.
fn value(holder: Element<'_>, name: &str, depth: usize, omitted: &Omitted) -> Result<Value, Fault> {
    let (tag, text) = (holder.name(), holder.text());
    let is = |tags: &[&str]| tags.iter().any(|own| own.eq_ignore_ascii_case(tag));
    let value = if is(&["seq", "set", "bag", "tup"]) {
        limits::check(depth + 1, MAX_NESTING, "levels of nesting in one value").map_err(|cause| holder.blame(cause))?;
        let mut items =
            holder.children().map(|item| value(item, name, depth + 1, omitted)).collect::<Result<Vec<_>, _>>()?;
        if is(&["set", "bag"]) {
            items.sort_by_cached_key(Value::label);
        }
        Ok(items.into())
    } else if is(&["locator"]) {
        return link(holder);
    } else if holder.children().next().is_some() {
        Err(Cause::Malformed(format!("`{name}` holds {}, which is no type of GXL", excerpt(tag))))
    } else if text.is_empty() {
        Ok(Value::Null)
    } else if text == "\u{fffd}" {
        // Java's decimal format writes NaN so.
        omitted.add("garbled values", 1);
        Ok(Value::Null)
    } else if matches!(tag, "string" | "enum") {
        Ok(text.into())
    } else if is(&["bool", "boolean"]) {
        truth(text, name).map(Value::Bool)
    } else if is(&["float", "double"]) {
        cell::number(text).map_or_else(|| Ok(text.into()), |number| cell::finite(number.as_number().into(), name))
    } else {
        let number = if is(&["string"]) { cell::plain_number(text) } else { cell::number(text) };
        Ok(number.filter(|number| number.as_number().is_some_and(f64::is_finite)).unwrap_or_else(|| text.into()))
    };
    value.map_err(|cause| holder.blame(cause))
}
