use std::sync::Arc;

use edgematch_graph::{Column, Graph, Kind, Profile, Side, Text};

use super::{Attribute, Center, Compare, DEGREE, Schema, SchemaOptions, tally::Tally};
use crate::datum::{Datum, check_storable, count_degrees, infer_kind, refuse};
use crate::{Error, MAX_ATTRIBUTES, Problem, space::euclidean};

/// Checks graphs one by one, and gathers what fitting a schema to them needs.
pub struct Survey {
    pub(super) options: SchemaOptions,
    pub(super) current: Option<Schema>,
    /// How many choices were made before this load.
    pub(super) settled: usize,
    pub(super) graphs: usize,
    pub(super) has_edges: bool,
    pub(super) seen: Vec<Seen>,
    pub(super) degrees: Tally,
    direction_is_chosen: bool,
    places: [foldhash::HashMap<Text, usize>; 2],
    profile: Option<Arc<Profile>>,
    first_with_attributes: Option<Text>,
    scratch: Vec<u32>,
}

/// One attribute of the graphs so far.
pub(super) struct Seen {
    pub side: Side,
    pub name: Text,
    pub form: Form,
    pub tally: Tally,
    fitted: Option<Attribute>,
}

/// What an attribute's values must look like.
#[derive(Clone, Copy)]
pub(super) struct Form {
    /// `None` until a value shows it.
    pub kind: Option<Kind>,
    pub length: Option<usize>,
    /// Whether the user or a reader set the kind.
    pub chosen: bool,
    /// Whether it was a label before this survey, and so takes numbers too, as it does in a query.
    pub was_label: bool,
    pub ignored: bool,
}

impl Form {
    /// The form after one more column, or the row that does not fit.
    fn admit(mut self, column: &Column) -> Result<Self, (usize, Problem)> {
        for (row, value) in column.iter() {
            self.kind = self.kind.or_else(|| infer_kind(value));
            let Some(kind) = self.kind.filter(|_| !self.ignored) else {
                check_storable(value).map_err(|problem| (row, problem))?;
                continue;
            };
            let datum = Datum::read(value, kind, self.length).map_err(|problem| (row, problem))?;
            self.length = self.length.or(datum.length());
            if !self.chosen && !self.was_label && infer_kind(value).is_some_and(|own| own != kind) {
                let expected = if kind == Kind::Label { "text value" } else { kind.name() };
                return Err((row, Problem::wrong_kind(expected, value)));
            }
        }
        Ok(self)
    }
}

impl Survey {
    /// Starts a survey. `current` is the schema of the store that the graphs join, whose kinds they must respect.
    pub fn new(options: &SchemaOptions, current: Option<&Schema>) -> Self {
        Self {
            options: SchemaOptions { settled: options.choices.len(), ..options.clone() },
            current: current.cloned(),
            settled: options.settled,
            graphs: 0,
            has_edges: false,
            seen: Vec::new(),
            degrees: Tally::default(),
            direction_is_chosen: options.is_directed().is_some(),
            places: Default::default(),
            profile: None,
            first_with_attributes: None,
            scratch: Vec::new(),
        }
    }

    /// Checks a graph and takes it into account. A refused graph leaves no trace in the figures.
    pub fn add(&mut self, graph: &Graph) -> Result<(), Error> {
        count_degrees(graph, &mut self.scratch)?;
        let directed = graph.directed == Some(true);
        if !self.direction_is_chosen && self.options.directed == Some(!directed) {
            return Err(Error::MixedDirection { graph: graph.id.clone() });
        }
        self.adopt_profile(graph)?;
        let forms = self.admit(graph)?;

        self.graphs += 1;
        self.has_edges |= !graph.ends().is_empty();
        if !self.direction_is_chosen {
            self.options.directed = Some(directed);
        }
        self.scratch.iter().for_each(|&degree| self.degrees.add(&Datum::Number(degree.into())));
        for (side, column, form) in forms {
            self.first_with_attributes.get_or_insert_with(|| graph.id.clone());
            let place = self.place(side, column.name(), form);
            let Seen { form: kept, tally, fitted, .. } = &mut self.seen[place];
            *kept = form;
            if form.kind == Some(Kind::Label) && !form.chosen && !form.ignored && tally.count == 0 {
                self.options.labels.insert(side.qualify(column.name()));
            }
            let Some(kind) = form.kind.filter(|_| !form.ignored) else { continue };
            for datum in column.iter().filter_map(|(_, value)| Datum::read(value, kind, None).ok()) {
                tally.add(&datum);
                tally.far += usize::from(fitted.as_ref().is_some_and(|fitted| is_far(fitted, &datum)));
            }
        }
        Ok(())
    }

    fn adopt_profile(&mut self, graph: &Graph) -> Result<(), Error> {
        let Some(profile) = &graph.profile else { return Ok(()) };
        if self.profile.as_ref().is_some_and(|last| Arc::ptr_eq(last, profile)) {
            return Ok(());
        }
        if let (Some(expected), Some(found)) = (self.options.extractor(), &profile.extractor)
            && expected != found
        {
            let (graph, expected, found) = (graph.id.clone(), expected.into(), found.clone());
            return Err(Error::MixedExtractor { graph, expected, found });
        }
        self.options.declare(profile);
        self.profile = Some(profile.clone());
        Ok(())
    }

    /// Checks every value, and returns the form that each attribute has with this graph.
    fn admit<'a>(&self, graph: &'a Graph) -> Result<Vec<(Side, &'a Column, Form)>, Error> {
        for (name, value) in graph.properties() {
            check_storable(value).map_err(|problem| Error::Property {
                graph: graph.id.clone(),
                property: name.clone(),
                problem,
            })?;
        }
        let (mut forms, mut known) = (Vec::new(), self.seen.len());
        for side in Side::BOTH {
            let mut attributes = graph.attributes(side).peekable();
            for column in graph.table(side).columns() {
                let name = column.name();
                let refused = |(row, problem)| refuse(graph, side, row, name, problem);
                if attributes.next_if(|next| next.name() == name).is_none() {
                    let form = Form { kind: None, length: None, chosen: false, was_label: false, ignored: true };
                    form.admit(column).map_err(refused)?;
                    continue;
                }
                let place = self.places[side as usize].get(name);
                known += usize::from(place.is_none());
                if known > MAX_ATTRIBUTES {
                    let what = "or more different attributes, with the graphs before it";
                    return Err(Error::TooLarge { graph: graph.id.clone(), what, found: known, limit: MAX_ATTRIBUTES });
                }
                let form = place.map_or_else(|| self.first_form(side, name), |&place| self.seen[place].form);
                forms.push((side, column, form.admit(column).map_err(refused)?));
            }
        }
        Ok(forms)
    }

    fn first_form(&self, side: Side, name: &str) -> Form {
        let chosen = self.options.chosen(side, name);
        let fitted = self.current.as_ref().and_then(|schema| schema.attribute(side, name));
        let given = self.options.schema.as_ref().and_then(|schema| schema.attribute(side, name));
        let kind = chosen.kind.or((name == "label").then_some(Kind::Label));
        let compare = self.options.compare.or(self.options.schema.as_ref().map(|schema| schema.compare));
        let unused = side == Side::Edge && compare == Some(Compare::Vertices) && given.is_none();
        let inferred = self.options.labels.contains(&side.qualify(name)).then_some(Kind::Label);
        let known = fitted.map(|fitted| fitted.kind).or(kind).or(inferred);
        Form {
            kind: known,
            length: fitted.or(given).and_then(Attribute::length),
            chosen: kind.is_some(),
            was_label: known == Some(Kind::Label),
            ignored: fitted.is_none() && (chosen.ignored || unused || name.starts_with('@')),
        }
    }

    fn place(&mut self, side: Side, name: &str, form: Form) -> usize {
        if let Some(&place) = self.places[side as usize].get(name) {
            return place;
        }
        let fitted = self.current.as_ref().and_then(|schema| schema.attribute(side, name)).cloned();
        self.places[side as usize].insert(name.into(), self.seen.len());
        self.seen.push(Seen { side, name: name.into(), form, tally: Tally::default(), fitted });
        self.seen.len() - 1
    }

    pub(super) fn find(&self, side: Side, name: &str) -> Option<&Seen> {
        self.places[side as usize].get(name).map(|&place| &self.seen[place])
    }

    pub(super) fn tally(&self, side: Side, name: &str) -> Option<&Tally> {
        if name == DEGREE { Some(&self.degrees) } else { self.find(side, name).map(|seen| &seen.tally) }
    }

    /// The options, with what the graphs and their readers have settled.
    pub fn options(&self) -> &SchemaOptions {
        &self.options
    }

    fn left_out<'a>(&'a self, schema: &'a Schema) -> impl Iterator<Item = &'a Seen> {
        self.seen.iter().filter(|seen| schema.attribute(seen.side, &seen.name).is_none())
    }

    /// The attributes of these graphs that `schema` does not compare.
    pub fn not_compared(&self, schema: &Schema) -> Vec<String> {
        self.left_out(schema).map(Seen::full_name).collect()
    }

    /// Whether fitting again would add an attribute to `schema`.
    pub fn gained(&self, schema: &Schema) -> bool {
        self.left_out(schema).any(|seen| seen.compared_kind().is_some())
    }

    /// The attributes of which over a twentieth of the values lie outside the current schema's range by more than a
    /// quarter of it.
    pub fn outgrown(&self, schema: &Schema) -> Vec<String> {
        let outgrown = |seen: &&Seen| {
            // A scale that was chosen is not meant to span the values.
            let chosen = super::options::Chosen::among(
                self.options.declared.iter().chain(&self.options.choices),
                seen.side,
                &seen.name,
            );
            seen.tally.far * 20 > seen.tally.count
                && chosen.scale.is_none()
                && schema.attribute(seen.side, &seen.name) == seen.fitted.as_ref()
        };
        self.seen.iter().filter(outgrown).map(Seen::full_name).collect()
    }

    /// Refuses graphs that have attributes, but none that `schema` states.
    pub fn check_overlap(&self, schema: &Schema) -> Result<(), Error> {
        let stated = || schema.all().filter(|(_, attribute)| !attribute.is_derived());
        let shared = stated().any(|(side, attribute)| self.find(side, &attribute.name).is_some());
        match &self.first_with_attributes {
            Some(graph) if !shared && stated().next().is_some() => Err(Error::NoOverlap {
                graph: graph.clone(),
                found: self.seen.iter().take(12).map(Seen::full_name).collect(),
                stated: stated().take(12).map(|(side, a)| side.qualify(&a.name)).collect(),
            }),
            _ => Ok(()),
        }
    }
}

impl Seen {
    fn full_name(&self) -> String {
        self.side.qualify(&self.name)
    }

    /// The kind that a fitted schema gives it; `None` if it is left out.
    pub fn compared_kind(&self) -> Option<Kind> {
        let named = self.tally.is_name() && !self.form.chosen;
        self.form.kind.filter(|_| !self.form.ignored && !named)
    }
}

#[inline]
fn is_far(fitted: &Attribute, datum: &Datum<'_>) -> bool {
    let Some(scale) = fitted.scale else { return false };
    match (datum, &fitted.center, fitted.low) {
        (Datum::Number(number), _, Some(low)) => !(-0.25..=1.25).contains(&((number - low) / scale)),
        (Datum::Vector(vector), Some(Center::Vector(center)), _) => euclidean(vector, center) > 0.75 * scale,
        (Datum::Sequence(text), ..) => text.chars().count() as f64 > 1.25 * scale,
        _ => false,
    }
}
