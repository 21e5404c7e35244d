//! Schema options from keyword arguments.

use std::io;

use edgematch::{Kind, Schema, SchemaOptions, parse_kind};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::errors::{invalid, parse, raise};
use crate::value::{Object, dictionary};

pub fn kind(word: &str) -> PyResult<Kind> {
    parse_kind(word).map_err(invalid)
}

pub fn to_json(schema: &Schema) -> PyResult<String> {
    Ok(serde_json::to_string(schema).map_err(io::Error::from)?)
}

/// `schema` is JSON text here.
pub fn options(given: &Bound<'_, PyDict>) -> PyResult<SchemaOptions> {
    let mut options = match given.get_item("schema")?.filter(|schema| !schema.is_none()) {
        Some(json) => Schema::from_json(json.extract()?).map_err(raise)?.into(),
        None => SchemaOptions::default(),
    };
    for (key, choice) in given.iter().filter(|(_, choice)| !choice.is_none()) {
        let entries = || dictionary(&choice, &format!("`{key}`")).map(Bound::into_iter);
        options = match key.extract()? {
            "schema" => options,
            "preset" => options.preset(parse(choice.extract()?)?),
            "compare" => options.compare(parse(choice.extract()?)?),
            "unmatched" => options.unmatched(parse(choice.extract()?)?),
            "isolated" => options.isolated(parse(choice.extract()?)?),
            "base" => options.base(choice.extract()?),
            "directed" => options.directed(choice.extract()?),
            "derive" => options.derive(names(&choice)?),
            "ignore" => names(&choice)?.iter().fold(options, |options, name| options.ignore(name)),
            "weights" => entries()?.try_fold(options, |options, (name, weight)| {
                PyResult::Ok(options.weight(name.extract()?, weight.extract()?))
            })?,
            "scales" => entries()?.try_fold(options, |options, (name, scale)| {
                PyResult::Ok(options.scale(name.extract()?, scale.extract()?))
            })?,
            "kinds" => entries()?.try_fold(options, |options, (name, word)| {
                PyResult::Ok(options.kind(name.extract()?, kind(word.extract()?)?))
            })?,
            other => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{other}'"))),
        };
    }
    Ok(options)
}

/// One name, or several.
fn names(choice: &Object<'_>) -> PyResult<Vec<String>> {
    if choice.is_instance_of::<PyString>() {
        return Ok(vec![choice.extract()?]);
    }
    choice.try_iter()?.map(|name| name?.extract()).collect()
}
