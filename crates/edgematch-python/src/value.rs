//! Attribute and property values, from Python and back.

use edgematch::formats::limits::{MAX_NESTING, check_table};
use edgematch::{Text, Value};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, intern};

use crate::errors::{InputError, within};

pub type Object<'py> = Bound<'py, PyAny>;

/// The value of the attribute or property `name`.
#[inline]
pub fn value(object: &Object<'_>, name: &str) -> PyResult<Value> {
    nested(object, MAX_NESTING).map_err(|error| within(object.py(), format_args!("`{name}`"), error))
}

fn nested(object: &Object<'_>, levels: usize) -> PyResult<Value> {
    if let Ok(number) = object.cast_exact::<PyFloat>() {
        Ok(number.value().into())
    } else if let Ok(text) = object.cast::<PyString>() {
        Ok(text.to_str()?.into())
    } else if let Ok(truth) = object.cast::<PyBool>() {
        Ok(truth.is_true().into())
    } else if object.is_instance_of::<PyInt>() {
        let whole = object.extract::<i64>().map(Value::from).or_else(|_| object.extract::<i128>().map(Value::from));
        whole.or_else(|_| object.extract::<f64>().map(Value::from))
    } else if object.is_none() {
        Ok(Value::Null)
    } else if let Ok(number) = object.cast::<PyFloat>() {
        Ok(number.value().into())
    } else if let Some(list) = listed(object)? {
        if list.get_type().is(object.get_type()) { Err(foreign(object)) } else { nested(&list, levels) }
    } else if levels == 0 {
        Err(InputError::new_err(format!("past the limit of {MAX_NESTING} levels of nesting in one value")))
    } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        object.try_iter()?.map(|item| nested(&item?, levels - 1)).collect::<PyResult<_>>().map(Value::List)
    } else if let Ok(map) = object.cast::<PyDict>() {
        let entries = map.copy()?.into_iter().map(|(key, item)| Ok((name(&key)?, nested(&item, levels - 1)?)));
        entries.collect::<PyResult<_>>().map(Value::Map)
    } else {
        Err(foreign(object))
    }
}

/// An array or a scalar of NumPy, PyTorch or pandas as Python's own types.
fn listed<'py>(object: &Object<'py>) -> PyResult<Option<Object<'py>>> {
    if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() || object.is_instance_of::<PyDict>() {
        return Ok(None);
    }
    object.getattr_opt(intern!(object.py(), "tolist"))?.map(|method| method.call0()).transpose()
}

fn foreign(object: &Object<'_>) -> PyErr {
    let kinds = "numbers, text, booleans, None, and lists, arrays and dictionaries of them";
    InputError::new_err(format!("a value of {} cannot be stored; values are {kinds}", object.get_type()))
}

/// The name of an attribute or a property.
#[inline]
pub fn name(key: &Object<'_>) -> PyResult<Text> {
    match key.cast::<PyString>() {
        Ok(text) => Ok(text.to_str()?.into()),
        Err(_) => Ok(key.str()?.to_str()?.into()),
    }
}

/// Any mapping as a dictionary.
#[inline]
pub fn dictionary<'py>(object: &Object<'py>, what: &str) -> PyResult<Bound<'py, PyDict>> {
    if let Ok(own) = object.cast::<PyDict>() {
        return Ok(own.clone());
    }
    let refusal = |_| InputError::new_err(format!("{what} must be a dictionary, not {}", object.get_type()));
    let copy = PyDict::new(object.py());
    copy.update(object.cast::<PyMapping>().map_err(refusal)?)?;
    Ok(copy)
}

/// Holds a table, or a graph's properties, to the limits that files have.
#[inline]
pub fn check_size(rows: usize, names: usize) -> PyResult<()> {
    check_table(rows, names).map_err(|cause| InputError::new_err(cause.to_string()))
}

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Object<'py>> {
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Int(number) => number.into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Text(text) => text.as_str().into_bound_py_any(py),
        Value::List(items) => {
            items.iter().map(|item| to_python(py, item)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Map(entries) => Ok(to_dictionary(py, entries)?.into_any()),
    }
}

pub fn to_dictionary<'py>(py: Python<'py>, entries: &[(Text, Value)]) -> PyResult<Bound<'py, PyDict>> {
    let map = PyDict::new(py);
    entries.iter().try_for_each(|(name, value)| map.set_item(name.as_str(), to_python(py, value)?))?;
    Ok(map)
}

pub fn strings(texts: impl IntoIterator<Item = Text>) -> Vec<String> {
    texts.into_iter().map(String::from).collect()
}
