//! Queries on a model's JSON, and a writer that keeps the original text of every unchanged value.
//!
//! Typed glTF libraries drop unknown properties and round numbers, so the document stays an untyped tree.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// A non-negative integer. glTF allows it to be written as `1.0`.
pub fn to_index(value: &Value) -> Option<usize> {
    value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as usize)
}

/// The elements of an array, or none for any other value.
pub fn get_elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The element of the top-level array `array` that `index` refers to, or null.
pub fn get_referenced<'a>(document: &'a Value, array: &str, index: &Value) -> &'a Value {
    to_index(index).map_or(&Value::Null, |index| &document[array][index])
}

/// Appends to the array under `key`, which is created if it is missing, and returns the new index.
pub fn push_element(object: &mut Value, key: &str, element: Value) -> usize {
    if !object[key].is_array() {
        object[key] = Value::Array(Vec::new());
    }
    let elements = object[key].as_array_mut().expect("the member is an array");
    elements.push(element);
    elements.len() - 1
}

pub fn remove_member(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.remove(key)
}

/// The members of an object or the elements of an array, each with its escaped segment of a JSON pointer.
fn list_children(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Array(elements) => {
            elements.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect()
        }
        Value::Object(members) => {
            members.iter().map(|(key, child)| (key.replace('~', "~0").replace('/', "~1"), child)).collect()
        }
        _ => Vec::new(),
    }
}

/// The values at `pattern`, a JSON pointer in which `*` matches any one segment, each with its pointer.
pub fn select_values<'a>(document: &'a Value, pattern: &str) -> Vec<(String, &'a Value)> {
    pattern.split('/').skip(1).fold(vec![(String::new(), document)], |parents, segment| {
        let select_children = |(pointer, parent): (String, &'a Value)| {
            let children = match segment {
                "*" => list_children(parent),
                key => Vec::from_iter(parent.get(key).map(|child| (key.to_owned(), child))),
            };
            children.into_iter().map(move |(key, child)| (format!("{pointer}/{key}"), child))
        };
        parents.into_iter().flat_map(select_children).collect()
    })
}

/// The objects at any depth outside `extras` that satisfy `is_match`, each with its pointer.
pub fn find_objects(document: &Value, is_match: impl Fn(&Map<String, Value>) -> bool) -> Vec<(String, &Value)> {
    let (mut pending, mut matches) = (vec![(String::new(), document)], Vec::new());
    while let Some((pointer, value)) = pending.pop() {
        let children = list_children(value).into_iter().rev();
        let children = children.filter(|(key, child)| key != "extras" && (child.is_object() || child.is_array()));
        pending.extend(children.map(|(key, child)| (format!("{pointer}/{key}"), child)));
        if value.as_object().is_some_and(&is_match) {
            matches.push((pointer, value));
        }
    }
    matches
}

/// Counts each index that is stored, also in nested arrays, under a key whose lowercase form satisfies `is_reference`.
/// Matching by key also finds the references of most unknown extensions.
pub fn count_references(document: &Value, is_reference: fn(&str) -> bool) -> BTreeMap<usize, usize> {
    let (mut pending, mut counts) = (vec![(false, document)], BTreeMap::new());
    while let Some((holds_indices, value)) = pending.pop() {
        match value {
            Value::Array(elements) => pending.extend(elements.iter().map(|element| (holds_indices, element))),
            Value::Object(members) => {
                let members = members.iter().filter(|(key, _)| *key != "extras");
                pending.extend(members.map(|(key, member)| (is_reference(&key.to_lowercase()), member)));
            }
            _ => to_index(value).filter(|_| holds_indices).into_iter().for_each(|index| {
                *counts.entry(index).or_default() += 1;
            }),
        }
    }
    counts
}

/// Writes `edited`, where `original` is the parsed form of `text`. Unchanged values keep their digits, escapes, key
/// order and indentation.
pub fn write_edited(output: &mut String, text: &str, original: &Value, edited: &Value) {
    const PARSED: &str = "the text was parsed before";
    let write_child = |output: &mut String, original: Option<(&RawValue, &Value)>, edited: &Value| match original {
        Some((text, original)) => write_edited(output, text.get(), original, edited),
        None => write_new(output, edited),
    };
    match (original, edited) {
        _ if original == edited => output.push_str(text),
        (Value::Array(original), Value::Array(edited)) => {
            let texts: Vec<&RawValue> = serde_json::from_str(text).expect(PARSED);
            write_sequence(output, text, edited.iter().enumerate(), |output, (index, element)| {
                write_child(output, texts.get(index).copied().zip(original.get(index)), element);
            });
        }
        (Value::Object(original), Value::Object(edited)) => {
            let texts: BTreeMap<String, &RawValue> = serde_json::from_str(text).expect(PARSED);
            let mut members = Vec::from_iter(edited);
            // The raw values are slices of `text`, so their addresses give the original order. New keys follow.
            members.sort_by_key(|&(key, _)| (texts.get(key).map_or(usize::MAX, |raw| raw.get().as_ptr().addr()), key));
            let colon = if text[1..].starts_with(char::is_whitespace) { ": " } else { ":" };
            write_sequence(output, text, members, |output, (key, member)| {
                output.extend([&Value::from(key.as_str()).to_string(), colon]);
                write_child(output, texts.get(key).copied().zip(original.get(key)), member);
            });
        }
        _ => write_new(output, edited),
    }
}

/// Writes `items` between the brackets of the array or object `text`, with its indentation.
fn write_sequence<T>(
    output: &mut String,
    text: &str,
    items: impl IntoIterator<Item = T>,
    write_item: impl Fn(&mut String, T),
) {
    let content = &text[1..text.len() - 1];
    let indentation = &content[..content.len() - content.trim_start().len()];
    output.push_str(&text[..1]);
    for (index, item) in items.into_iter().enumerate() {
        output.extend([if index == 0 { "" } else { "," }, indentation]);
        write_item(output, item);
    }
    output.push_str(&text[1 + content.trim_end().len()..]);
}

/// Sorts the keys, so that the text does not depend on the `preserve_order` feature of `serde_json`.
fn write_new(output: &mut String, value: &Value) {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    output.push_str(&sorted.to_string());
}
