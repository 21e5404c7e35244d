//! The schema options, and a schema in words.

use std::fmt::Display;
use std::path::PathBuf;

use edgematch::{Commit, Compare, Isolated, Kind, Preset, Schema, SchemaOptions, Side, Unmatched};

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::output::count;

/// A note names no more attributes than this.
const MAX_LISTED: usize = 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Schema options (NAME is vertex.NAME, edge.NAME, or a bare name for both)")]
pub struct SchemaArgs {
    /// Use this schema, as `info --print-schema` writes it, and fit none
    #[arg(long, value_name = "FILE", conflicts_with = "preset")]
    schema: Option<PathBuf>,
    /// Start from these defaults; `paper` has Kriegel and Schönauer's costs
    #[arg(long, value_name = "default|paper")]
    preset: Option<Preset>,
    /// What is matched [default: edges]
    #[arg(long, value_name = "edges|vertices")]
    compare: Option<Compare>,
    /// What a part without a partner pays: its cost against a typical part, or the largest cost [default: center]
    #[arg(long, value_name = "center|max")]
    unmatched: Option<Unmatched>,
    /// The share of the largest cost that `--unmatched center` always charges [default: 1/128]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    base: Option<f64>,
    /// Whether a vertex without edges counts, as a loop [default: count]
    #[arg(long, value_name = "count|ignore")]
    isolated: Option<Isolated>,
    /// The attributes to derive from structure, of degree and neighborhood
    #[arg(long, value_name = "LIST|none", value_delimiter = ',')]
    derive: Option<Vec<String>>,
    /// Weigh an attribute [default: 1]
    #[arg(long, value_name = "NAME=W", value_parser = named_number)]
    weight: Vec<(String, f64)>,
    /// Fix the gap at which two values differ fully [default: their range]
    #[arg(long, value_name = "NAME=S", value_parser = named_number)]
    scale: Vec<(String, f64)>,
    /// Compare an attribute as a number, label, vector, gaussian or sequence
    #[arg(long, value_name = "NAME=KIND", value_parser = named_kind)]
    kind: Vec<(String, Kind)>,
    /// Store an attribute without comparing it
    #[arg(long, value_name = "NAME")]
    ignore: Vec<String>,
    /// Treat edges as directed, whatever the input says
    #[arg(long, conflicts_with = "undirected")]
    directed: bool,
    /// Treat edges as undirected, whatever the input says
    #[arg(long)]
    undirected: bool,
}

impl SchemaArgs {
    pub fn options(&self) -> Result<SchemaOptions> {
        let mut options = self.given()?.map(SchemaOptions::from).unwrap_or_default();
        options = self.preset.into_iter().fold(options, SchemaOptions::preset);
        options = self.compare.into_iter().fold(options, SchemaOptions::compare);
        options = self.unmatched.into_iter().fold(options, SchemaOptions::unmatched);
        options = self.base.into_iter().fold(options, SchemaOptions::base);
        options = self.isolated.into_iter().fold(options, SchemaOptions::isolated);
        if let Some(names) = &self.derive {
            options = options.derive(names);
        }
        if self.directed || self.undirected {
            options = options.directed(self.directed);
        }
        options = self.weight.iter().fold(options, |options, (name, weight)| options.weight(name, *weight));
        options = self.scale.iter().fold(options, |options, (name, scale)| options.scale(name, *scale));
        options = self.kind.iter().fold(options, |options, (name, kind)| options.kind(name, *kind));
        Ok(self.ignore.iter().fold(options, |options, name| options.ignore(name)))
    }

    fn given(&self) -> Result<Option<Schema>> {
        let Some(path) = &self.schema else { return Ok(None) };
        let in_file = |cause: &dyn Display| Failure::Other(format!("{}: {cause}", path.display()));
        let text = std::fs::read_to_string(path).map_err(|cause| in_file(&cause))?;
        Schema::from_json(&text).map(Some).map_err(|cause| in_file(&cause))
    }
}

/// Splits at the last `=`, since a name may hold one.
fn named(text: &str) -> Result<(String, &str), String> {
    let (name, value) = text.rsplit_once('=').ok_or("a name, `=` and a value are expected")?;
    Ok((name.trim().into(), value.trim()))
}

fn named_number(text: &str) -> Result<(String, f64), String> {
    let (name, number) = named(text)?;
    Ok((name, number.parse().map_err(|_| format!("{number:?} is not a number"))?))
}

fn named_kind(text: &str) -> Result<(String, Kind), String> {
    let (name, word) = named(text)?;
    Ok((name, edgematch::parse_kind(word).map_err(|error| error.to_string())?))
}

/// Says which schema a commit fitted, and what the schema misses.
pub fn describe(console: &Console, commit: &Commit, schema: &Schema) {
    if commit.fitted {
        let direction = if schema.directed { "directed" } else { "undirected" };
        let Schema { compare, unmatched, isolated, .. } = schema;
        console.note(format_args!(
            "Fitted a schema to {}: compare {compare}, {direction}, unmatched {unmatched}, isolated {isolated}",
            count(commit.graphs, "graph")
        ));
        for side in Side::BOTH.into_iter().filter(|&side| !schema.attributes(side).is_empty()) {
            let words = schema.attributes(side).iter().map(|attribute| match attribute.weight {
                1.0 => format!("{} ({})", attribute.name, attribute.kind.name()),
                weight => format!("{} ({}, weight {weight})", attribute.name, attribute.kind.name()),
            });
            console.note(format_args!("  {}: {}", side.name(), listed(&words.collect::<Vec<_>>())));
        }
    }
    warn(console, commit);
}

/// Says what the schema misses.
pub fn warn(console: &Console, commit: &Commit) {
    if !commit.not_compared.is_empty() {
        console.note(format_args!("Stored, but not compared: {}", listed(&commit.not_compared)));
    }
    if !commit.outgrown.is_empty() {
        let names = listed(&commit.outgrown);
        console.note(format_args!("The new values of {names} outgrow the schema; `edgematch refit` renews its ranges"));
    }
}

/// The first few of many names.
pub fn listed(names: &[String]) -> String {
    match names.split_at_checked(MAX_LISTED) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
