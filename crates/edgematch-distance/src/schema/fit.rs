//! From a survey to a schema.

use edgematch_graph::{Graph, Kind, Side};

use super::options::Chosen;
use super::{Attribute, Center, Compare, DEGREE, Isolated, NEIGHBORHOOD, Preset, Schema, Survey, Unmatched};
use crate::{Error, closest, datum::Datum, space::euclidean};

impl Survey {
    /// Fits a schema. `again` gives the same graphs once more, and is read only if a vector's scale needs it.
    pub fn fit<E: From<Error>>(&self, again: impl Iterator<Item = Result<Graph, E>>) -> Result<Schema, E> {
        // A choice is kept even where it has no effect yet, so it must be sound by itself.
        for choice in &self.options.choices {
            if let Some(cause) = choice.setting.fault() {
                return Err(Error::schema(format!("attribute {:?}", choice.name), cause).into());
            }
        }
        let mut schema = self.settings();
        for side in Side::BOTH {
            *schema.attributes_mut(side) = self.stated(side);
        }
        self.add_derived(&mut schema);
        let mut unscaled = Vec::new();
        for side in Side::BOTH {
            for (place, attribute) in schema.attributes_mut(side).iter_mut().enumerate() {
                if self.fit_attribute(side, attribute) {
                    unscaled.push((side, place, 0.0));
                }
            }
        }
        if !unscaled.is_empty() {
            for graph in again {
                let graph = graph?;
                for (side, place, reach) in &mut unscaled {
                    *reach = farthest(&graph, *side, &schema.attributes(*side)[*place]).max(*reach);
                }
            }
        }
        for (side, place, reach) in unscaled {
            schema.attributes_mut(side)[place].scale = Some(usable(2.0 * reach));
        }
        schema.validate()?;
        if self.graphs > 0 {
            self.check_names(&schema)?;
            self.check_overlap(&schema)?;
        }
        if self.graphs > 0 || self.options.is_fixed() {
            self.check_compared(&schema)?;
        }
        Ok(schema)
    }

    fn settings(&self) -> Schema {
        let options = &self.options;
        let mut start = options.schema.clone().unwrap_or_default();
        (start.unmatched, start.isolated) = match options.preset {
            Some(Preset::Paper) => (Unmatched::Max, Isolated::Ignore),
            Some(Preset::Default) => (Unmatched::Center, Isolated::Count),
            None => (start.unmatched, start.isolated),
        };
        Schema {
            compare: options.compare.unwrap_or(start.compare),
            directed: options.directed.unwrap_or(start.directed),
            unmatched: options.unmatched.unwrap_or(start.unmatched),
            base: options.base.unwrap_or(start.base),
            isolated: options.isolated.unwrap_or(start.isolated),
            ..start
        }
    }

    /// The attributes of a given schema, and then those that the graphs add.
    fn stated(&self, side: Side) -> Vec<Attribute> {
        let given = self.options.schema.as_ref().map_or(&[][..], |schema| schema.attributes(side));
        let mut attributes = given.to_vec();
        attributes.retain(|attribute| !self.options.chosen(side, &attribute.name).ignored);
        for seen in self.seen.iter().filter(|seen| seen.side == side) {
            let kind = self.options.chosen(side, &seen.name).kind.filter(|_| !seen.form.ignored);
            if let Some(kind) = kind.or(seen.compared_kind())
                && !given.iter().any(|attribute| attribute.name == seen.name)
            {
                attributes.push(Attribute::new(seen.name.as_str(), kind));
            }
        }
        attributes
    }

    fn add_derived(&self, schema: &mut Schema) {
        let options = &self.options;
        let labelled = schema.vertex.iter().any(|attribute| attribute.kind == Kind::Label && !attribute.is_derived());
        let names: Vec<&str> = match &options.derive {
            Some(names) => names.iter().map(String::as_str).collect(),
            None if options.schema.is_some() && options.preset.is_none() => return,
            None if options.preset == Some(Preset::Paper) || schema.compare == Compare::Vertices => vec![],
            None if labelled => vec![DEGREE, NEIGHBORHOOD],
            None => vec![DEGREE],
        };
        schema.vertex.retain(|attribute| !attribute.is_derived() || names.contains(&attribute.name.as_str()));
        for name in names {
            let ignored = Chosen::among(&options.choices, Side::Vertex, name).ignored;
            if !ignored && schema.attribute(Side::Vertex, name).is_none() {
                schema.vertex.push(Attribute::new(name, if name == DEGREE { Kind::Number } else { Kind::Label }));
            }
        }
    }

    /// Applies the choices and fits what they leave open. Returns whether it is a vector that still needs its scale.
    fn fit_attribute(&self, side: Side, attribute: &mut Attribute) -> bool {
        let chosen = self.options.chosen(side, &attribute.name);
        if let Some(kind) = chosen.kind.filter(|&kind| kind != attribute.kind) {
            *attribute = Attribute::new(std::mem::take(&mut attribute.name), kind);
        }
        let open = attribute.lacks_scale();
        attribute.weight = chosen.weight.unwrap_or(attribute.weight);
        let tally = self.tally(side, &attribute.name).filter(|tally| tally.count > 0);
        let length = self.find(side, &attribute.name).and_then(|seen| seen.form.length);
        match attribute.kind {
            Kind::Label => return false,
            Kind::Gaussian => {
                attribute.dimensions = attribute.dimensions.or(length.filter(|_| !self.options.is_fixed()));
                return false;
            }
            _ => attribute.scale = chosen.scale.or(attribute.scale),
        }
        let center = match (attribute.kind, tally) {
            (Kind::Number, Some(tally)) if !open && attribute.center.is_none() => {
                attribute.low =
                    attribute.low.or(tally.median().zip(attribute.scale).map(|(mid, scale)| mid - scale / 2.0));
                return false;
            }
            _ if !open => return false,
            (Kind::Number, Some(tally)) => {
                let median = tally.median().unwrap_or(tally.min);
                let scale = *attribute.scale.get_or_insert(usable(tally.max - tally.min));
                // A chosen scale that does not span the values is laid over the middle of them.
                let spans = scale >= tally.max - tally.min || scale == f64::MAX;
                let low = if spans { tally.min } else { (median - scale / 2.0).min(tally.max - scale).max(tally.min) };
                attribute.low.get_or_insert(low);
                Some(Center::Number(median))
            }
            (Kind::Vector, Some(tally)) => Some(Center::Vector(tally.mean.clone())),
            (Kind::Sequence, _) => {
                attribute.scale.get_or_insert(usable(tally.map_or(0.0, |tally| tally.max)));
                Some(Center::Text(String::new()))
            }
            _ => {
                attribute.scale.get_or_insert(1.0);
                None
            }
        };
        attribute.center = attribute.center.take().or(center);
        attribute.scale.is_none()
    }

    fn check_names(&self, schema: &Schema) -> Result<(), Error> {
        let seen = self.seen.iter().map(|seen| (seen.side, seen.name.as_str()));
        let given = self.options.schema.iter().chain([schema]).flat_map(Schema::all);
        let known: Vec<_> = seen.chain(given.map(|(side, attribute)| (side, attribute.name.as_str()))).collect();
        for choice in self.options.choices.iter().skip(self.settled) {
            let derived = [DEGREE, NEIGHBORHOOD].map(|name| (Side::Vertex, name));
            let ignores = choice.setting == super::options::Setting::Ignore;
            if !known.iter().chain(derived.iter().filter(|_| ignores)).any(|(side, name)| choice.names(*side, name)) {
                let bare = choice.name.strip_prefix("vertex.").or(choice.name.strip_prefix("edge."));
                let closest = closest(bare.unwrap_or(&choice.name), known.iter().map(|(_, name)| *name));
                return Err(Error::UnknownAttribute { name: choice.name.clone(), closest: closest.map(Into::into) });
            }
        }
        Ok(())
    }

    fn check_compared(&self, schema: &Schema) -> Result<(), Error> {
        let edgeless = self.graphs > 0 && !self.has_edges && self.current.is_none();
        let remedy = if schema.largest_cost() == 0.0 {
            "no attribute has a weight above 0; give one a weight, or compare structure with --derive @degree"
        } else if edgeless && schema.compare == Compare::Edges && schema.isolated == Isolated::Ignore {
            "the graphs have no edges and isolated vertices are ignored; use --compare vertices or the default preset"
        } else {
            return Ok(());
        };
        Err(Error::NothingCompared { remedy })
    }
}

/// A spread as a scale: 1 in place of none, and never infinite.
fn usable(spread: f64) -> f64 {
    if spread > 0.0 { spread.min(f64::MAX) } else { 1.0 }
}

/// How far from its center a vector attribute lies in this graph, at most.
fn farthest(graph: &Graph, side: Side, attribute: &Attribute) -> f64 {
    let (Some(column), Some(Center::Vector(center))) = (graph.table(side).column(&attribute.name), &attribute.center)
    else {
        return 0.0;
    };
    let distances = column.iter().filter_map(|(_, value)| match Datum::read(value, Kind::Vector, Some(center.len())) {
        Ok(Datum::Vector(vector)) => Some(euclidean(&vector, center)),
        _ => None,
    });
    distances.fold(0.0, f64::max)
}
