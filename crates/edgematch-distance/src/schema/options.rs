use std::collections::BTreeSet;

use edgematch_graph::{Graph, Kind, Profile, Side};
use serde::{Deserialize, Serialize};

use super::{Compare, Isolated, Preset, Schema, Survey, Unmatched, names};
use crate::Error;

/// The choices that shape a fitted schema, or a schema that is given outright.
///
/// An attribute is named `vertex.NAME`, `edge.NAME`, or by a bare name for both. A later choice overrides an earlier.
///
/// ```
/// use edgematch_distance::{Preset, SchemaOptions};
/// use edgematch_graph::{Graph, NO_ATTRIBUTES};
///
/// let mut line = Graph::new("line");
/// let ends = [1.0, 5.0].map(|x| line.add_vertex([("x", x)]));
/// line.add_edge(ends[0], ends[1], NO_ATTRIBUTES)?;
/// let schema = SchemaOptions::default().preset(Preset::Paper).weight("vertex.x", 2.0).fit(&[line])?;
/// assert_eq!((schema.vertex[0].scale, schema.largest_cost()), (Some(4.0), 4.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct SchemaOptions {
    pub(super) schema: Option<Schema>,
    pub(super) preset: Option<Preset>,
    pub(super) compare: Option<Compare>,
    pub(super) unmatched: Option<Unmatched>,
    pub(super) isolated: Option<Isolated>,
    pub(super) base: Option<f64>,
    pub(super) directed: Option<bool>,
    pub(super) derive: Option<Vec<String>>,
    pub(super) choices: Vec<Choice>,
    /// How many of the choices were made before this load, and so need not name an attribute that it has.
    pub(super) settled: usize,
    /// What the readers said. The user's choices override it.
    pub(super) declared: Vec<Choice>,
    pub(super) extractor: Option<String>,
    /// The full names of the attributes that were inferred as labels. They stay labels, as a later load may have added
    /// numbers to their text.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) labels: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Choice {
    pub name: String,
    pub setting: Setting,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Setting {
    Weight(f64),
    Scale(f64),
    Kind(#[serde(with = "names::kind")] Kind),
    Ignore,
}

impl Setting {
    /// Why it is out of range, if it is.
    pub fn fault(self) -> Option<String> {
        match self {
            Self::Weight(weight) if !(0.0..=1e100).contains(&weight) => {
                Some(format!("has the weight {weight}; a weight is from 0 to 1e100, never negative"))
            }
            Self::Scale(scale) if !(scale > 0.0 && scale.is_finite()) => {
                Some(format!("has the scale {scale}; a scale is finite and above 0"))
            }
            _ => None,
        }
    }
}

impl Choice {
    pub fn names(&self, side: Side, name: &str) -> bool {
        self.name == name || self.name.strip_prefix(side.name()).and_then(|rest| rest.strip_prefix('.')) == Some(name)
    }
}

/// What a list of choices comes to for one attribute.
#[derive(Clone, Copy, Default)]
pub(super) struct Chosen {
    pub weight: Option<f64>,
    pub scale: Option<f64>,
    pub kind: Option<Kind>,
    pub ignored: bool,
}

impl Chosen {
    pub fn among<'a>(choices: impl IntoIterator<Item = &'a Choice>, side: Side, name: &str) -> Self {
        let mut chosen = Self::default();
        for choice in choices.into_iter().filter(|choice| choice.names(side, name)) {
            match choice.setting {
                Setting::Weight(weight) => chosen.weight = Some(weight),
                Setting::Scale(scale) => chosen.scale = Some(scale),
                Setting::Kind(kind) => (chosen.kind, chosen.ignored) = (Some(kind), false),
                Setting::Ignore => chosen.ignored = true,
            }
        }
        chosen
    }
}

impl From<Schema> for SchemaOptions {
    fn from(schema: Schema) -> Self {
        Self { schema: Some(schema), ..Self::default() }
    }
}

impl SchemaOptions {
    /// Starts from a preset's defaults.
    pub fn preset(self, preset: Preset) -> Self {
        Self { preset: Some(preset), ..self }
    }

    /// Matches edges or vertices.
    pub fn compare(self, compare: Compare) -> Self {
        Self { compare: Some(compare), ..self }
    }

    /// Sets what is paid for having no partner.
    pub fn unmatched(self, unmatched: Unmatched) -> Self {
        Self { unmatched: Some(unmatched), ..self }
    }

    /// Sets what becomes of vertices without edges.
    pub fn isolated(self, isolated: Isolated) -> Self {
        Self { isolated: Some(isolated), ..self }
    }

    /// Sets [`Schema::base`].
    pub fn base(self, base: f64) -> Self {
        Self { base: Some(base), ..self }
    }

    /// Treats edges as directed or not, whatever the graphs say.
    pub fn directed(self, directed: bool) -> Self {
        Self { directed: Some(directed), ..self }
    }

    /// Derives exactly these attributes: any of `@degree` and `@neighborhood`, with or without the `@`, or `none`.
    pub fn derive(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let marked = |name: &str| format!("@{}", name.trim().trim_start_matches('@').to_lowercase());
        let mut names: Vec<_> = names.into_iter().map(|name| marked(name.as_ref())).collect();
        names.retain(|name| name != "@none");
        names.sort();
        names.dedup();
        Self { derive: Some(names), ..self }
    }

    /// Sets an attribute's weight.
    pub fn weight(self, name: &str, weight: f64) -> Self {
        self.choose(name, Setting::Weight(weight))
    }

    /// Fixes an attribute's scale.
    pub fn scale(self, name: &str, scale: f64) -> Self {
        self.choose(name, Setting::Scale(scale))
    }

    /// Compares an attribute as this kind, even one that would be kept for display only.
    pub fn kind(self, name: &str, kind: Kind) -> Self {
        self.choose(name, Setting::Kind(kind))
    }

    /// Stores an attribute without comparing it.
    pub fn ignore(self, name: &str) -> Self {
        self.choose(name, Setting::Ignore)
    }

    fn choose(mut self, name: &str, setting: Setting) -> Self {
        self.choices.push(Choice { name: name.into(), setting });
        self
    }

    /// Fits a schema to these graphs.
    pub fn fit(&self, graphs: &[Graph]) -> Result<Schema, Error> {
        let mut survey = Survey::new(self, None);
        graphs.iter().try_for_each(|graph| survey.add(graph))?;
        survey.fit(graphs.iter().cloned().map(Ok))
    }

    /// Whether these options give a whole schema, so that nothing is fitted.
    pub fn is_fixed(&self) -> bool {
        self.schema.as_ref().is_some_and(|schema| !schema.all().any(|(_, attribute)| attribute.lacks_scale()))
    }

    /// Whether edges are to be directed, if that is settled.
    pub fn is_directed(&self) -> Option<bool> {
        self.directed.or(self.schema.as_ref().map(|schema| schema.directed))
    }

    /// The way in which the graphs were made from images, if they were.
    pub fn extractor(&self) -> Option<&str> {
        self.extractor.as_deref()
    }

    /// The options for fitting again: these, overridden by `later`. Of a given schema the choices are kept, and its
    /// ranges and centers are renewed.
    pub fn then(&self, later: &Self) -> Self {
        let mut earlier = self.clone();
        if later.schema.is_some() {
            return Self { declared: earlier.declared, extractor: earlier.extractor, ..later.clone() };
        }
        if let Some(schema) = &mut earlier.schema {
            for attribute in schema.vertex.iter_mut().chain(&mut schema.edge) {
                (attribute.low, attribute.scale, attribute.center) = (None, None, None);
            }
        }
        if later.preset.is_some() {
            (earlier.unmatched, earlier.isolated, earlier.derive) = (None, None, None);
        }
        Self {
            preset: later.preset.or(earlier.preset),
            compare: later.compare.or(earlier.compare),
            unmatched: later.unmatched.or(earlier.unmatched),
            isolated: later.isolated.or(earlier.isolated),
            base: later.base.or(earlier.base),
            directed: later.directed.or(earlier.directed),
            derive: later.derive.clone().or(earlier.derive),
            settled: earlier.choices.len(),
            choices: [earlier.choices, later.choices.clone()].concat(),
            ..earlier
        }
    }

    /// Whether these options ask for nothing but what a store with those options and that schema already has.
    pub fn agrees_with(&self, stored: &Self, schema: &Schema) -> bool {
        fn same<T: PartialEq>(wanted: Option<T>, actual: T) -> bool {
            wanted.is_none_or(|wanted| wanted == actual)
        }
        let holds = |choice: &Choice| {
            let mut named = schema.all().filter(|(side, attribute)| choice.names(*side, &attribute.name)).peekable();
            if named.peek().is_none() {
                return choice.setting == Setting::Ignore || stored.choices.contains(choice);
            }
            named.all(|(side, attribute)| {
                let chosen = Chosen::among(&self.choices, side, &attribute.name);
                let scale = chosen.scale.is_none() || chosen.scale == attribute.scale;
                same(chosen.weight, attribute.weight) && same(chosen.kind, attribute.kind) && scale && !chosen.ignored
            })
        };
        let mut derived: Vec<_> = schema.vertex.iter().filter(|a| a.is_derived()).map(|a| a.name.clone()).collect();
        derived.sort();
        self.schema.as_ref().is_none_or(|given| given == schema || Some(given) == stored.schema.as_ref())
            && same(self.preset, stored.preset.unwrap_or_default())
            && same(self.compare, schema.compare)
            && same(self.unmatched, schema.unmatched)
            && same(self.isolated, schema.isolated)
            && same(self.base, schema.base)
            && same(self.directed, schema.directed)
            && same(self.derive.as_ref(), &derived)
            && self.choices.iter().all(holds)
    }

    /// What the readers, a given schema and the user, in rising rank, chose for one attribute.
    pub(super) fn chosen(&self, side: Side, name: &str) -> Chosen {
        let user = Chosen::among(&self.choices, side, name);
        let both = Chosen::among(self.declared.iter().chain(&self.choices), side, name);
        match self.schema.as_ref().map(|schema| schema.attribute(side, name)) {
            None => both,
            Some(None) => Chosen { ignored: user.kind.is_none() || user.ignored, ..both },
            Some(Some(given)) => Chosen {
                weight: user.weight.or(Some(given.weight)),
                scale: user.scale.or(given.scale).or(both.scale),
                kind: user.kind.or(Some(given.kind)),
                ignored: user.ignored,
            },
        }
    }

    /// Takes on a reader's declarations about attributes that no reader has declared before.
    pub(super) fn declare(&mut self, profile: &Profile) {
        self.extractor = self.extractor.take().or(profile.extractor.as_deref().map(Into::into));
        for declared in &profile.attributes {
            let name = declared.side.qualify(&declared.name);
            if !self.declared.iter().any(|choice| choice.name == name) {
                let settings = [declared.kind.map_or(Setting::Ignore, Setting::Kind), Setting::Weight(declared.weight)];
                let settings = settings.into_iter().chain(declared.scale.map(Setting::Scale));
                self.declared.extend(settings.map(|setting| Choice { name: name.clone(), setting }));
            }
        }
    }
}
