//! Applies a component's overlays, in order.

use regex::bytes::RegexBuilder;
use serde_json::{Value, json};
use windlass_runtime::yaml;

use super::path::{self, Path, PathError, Step};
use crate::{Problem, Stage, problem::some_of, spec::Part, tree};

const MAX_PATTERN_BYTES: usize = 1 << 20;
/// All that is directly under these is text.
const HOLDERS_OF_TEXT: [&str; 7] =
    ["annotations", "labels", "data", "stringData", "nodeSelector", "args", "command"];

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Changed,
    /// There was no such key to delete.
    Unchanged,
}

pub fn apply(part: &Part, objects: &mut [Value], warnings: &mut Vec<String>) -> Result<(), Problem> {
    for (index, overlay) in part.k8s.overlays.iter().enumerate() {
        let field = format!("{}.k8s.overlays[{index}]", part.field);
        let problem = |message| Stage::Overlay(part.component).problem(message);
        let object = find(objects, &overlay.kind, &overlay.name, &part.namespace);
        let object = object.map_err(|cause| problem(format!("{field}: {cause}")))?;
        for (index, patch) in overlay.patches.iter().enumerate() {
            let field = format!("{field}.patches[{index}].path `{}`", patch.path);
            let outcome = match patch.path.parse() {
                Ok(path) => edit(object, &path, patch.value.as_ref()),
                // Upstream let this pass, so a live resource may have one.
                Err(PathError::Empty) => Ok(Outcome::Unchanged),
                Err(error) => Err(error.to_string()),
            };
            if outcome.map_err(|cause| problem(format!("{field}: {cause}")))? == Outcome::Unchanged {
                warnings.push(format!("{field} matches nothing, and has no effect"));
            }
        }
    }
    Ok(())
}

fn find<'a>(
    objects: &'a mut [Value],
    kind: &str,
    name: &str,
    namespace: &str,
) -> Result<&'a mut Value, String> {
    let is_named = |object: &Value| object["kind"] == kind && object["metadata"]["name"] == name;
    let is_near =
        |object: &Value| object["metadata"]["namespace"].as_str().is_none_or(|own| own == namespace);
    let nearest =
        (0..objects.len()).filter(|at| is_named(&objects[*at])).min_by_key(|at| !is_near(&objects[*at]));
    if let Some(at) = nearest {
        return Ok(&mut objects[at]);
    }
    let alike: Vec<_> = objects
        .iter()
        .filter(|it| it["kind"] == kind)
        .map(|it| tree::text(&it["metadata"]["name"]))
        .collect();
    Err(match alike[..] {
        [] => format!("the component has no object of the kind {kind:?}"),
        _ => format!("the component has no {kind} {name:?}, only {}", some_of(alike)),
    })
}

/// Puts `value` at `path`, or without one deletes what is there.
pub fn edit(object: &mut Value, path: &Path, value: Option<&Value>) -> Result<Outcome, String> {
    let Some((last, parents)) = path.0.split_last() else { return Ok(Outcome::Unchanged) };
    let Some(value) = value.filter(|value| !value.is_null()) else { return delete(object, parents, last) };
    if let Some([_, Step::Key(key), _]) = path.0.array_windows().find(|[holder, _, _]| holds_text(holder)) {
        return Err(format!(r"{key} takes only text; write each dot in a key as \."));
    }
    let node = path.0.iter().try_fold(object, enter_or_make)?;
    let is_text = node.is_string() || takes_only_text(path);
    *node = value.as_str().filter(|_| !is_text).and_then(as_block).unwrap_or_else(|| value.clone());
    Ok(Outcome::Changed)
}

fn enter_or_make<'a>(node: &'a mut Value, step: &Step) -> Result<&'a mut Value, String> {
    if node.is_null() {
        *node = if let Step::Key(_) = step { json!({}) } else { json!([]) };
    }
    match (node, step) {
        (Value::Object(fields), Step::Key(key)) => Ok(fields.entry(key).or_insert(Value::Null)),
        (Value::Array(items), Step::Index(_) | Step::Append | Step::Select(_)) => {
            let index = position(items, step)?.unwrap_or_else(|| {
                items.push(Value::Null);
                items.len() - 1
            });
            Ok(&mut items[index])
        }
        (node, step) => Err(misfit(node, step)),
    }
}

fn delete(mut node: &mut Value, parents: &[Step], last: &Step) -> Result<Outcome, String> {
    for step in parents {
        node = match (node, step) {
            (Value::Object(fields), Step::Key(key)) => fields.entry(key).or_insert(Value::Null),
            (Value::Array(items), Step::Index(_) | Step::Append | Step::Select(_)) => {
                let index = position(items, step)?.ok_or_else(|| no_match(step))?;
                &mut items[index]
            }
            (Value::Null, Step::Key(_)) => return Ok(Outcome::Unchanged),
            (node, step) => return Err(misfit(node, step)),
        };
    }
    match (node, last) {
        (node @ (Value::Object(_) | Value::Null), Step::Key(key)) => {
            Ok(tree::remove(node, key).map_or(Outcome::Unchanged, |_| Outcome::Changed))
        }
        (Value::Array(items), Step::Index(_) | Step::Append | Step::Select(_)) => {
            items.remove(position(items, last)?.ok_or_else(|| no_match(last))?);
            Ok(Outcome::Changed)
        }
        (node, step) => Err(misfit(node, step)),
    }
}

/// `None` is the place after the last item. A selection never stands for that.
fn position(items: &[Value], step: &Step) -> Result<Option<usize>, String> {
    match step {
        Step::Index(index) if *index < items.len() => Ok(Some(*index)),
        Step::Select(selection) => select(items, selection)?.map(Some).ok_or_else(|| no_match(step)),
        _ => Ok(None),
    }
}

fn select(items: &[Value], selection: &str) -> Result<Option<usize>, String> {
    if items.iter().any(Value::is_object) {
        let (key, wanted) = path::field_of(selection)
            .ok_or_else(|| format!("[{selection}] is applied to a list of maps, which takes [key:value]"))?;
        return Ok(items
            .iter()
            .position(|item| item.get(&key).is_some_and(|it| tree::printed(it) == wanted)));
    }
    // As in Go, classes such as \d are ASCII.
    let pattern =
        RegexBuilder::new(path::pattern_of(selection)).unicode(false).size_limit(MAX_PATTERN_BYTES).build();
    let pattern = pattern.map_err(|_| format!("[{selection}] is not a regular expression"))?;
    Ok(items.iter().position(|item| pattern.is_match(tree::printed(item).as_bytes())))
}

fn no_match(step: &Step) -> String {
    format!("{step} matches nothing")
}

fn misfit(node: &Value, step: &Step) -> String {
    match node {
        Value::Null => no_match(step),
        Value::Object(_) => format!("{step} is applied to a map, which takes a key"),
        Value::Array(_) => {
            format!("{step} is applied to a list, which takes [key:value], [pattern] or [index]")
        }
        _ => format!("{step} is applied to a plain value"),
    }
}

fn holds_text(step: &Step) -> bool {
    matches!(step, Step::Key(key) if HOLDERS_OF_TEXT.contains(&&**key))
}

fn takes_only_text(Path(steps): &Path) -> bool {
    match &steps[..] {
        [.., parent, _] if holds_text(parent) => true,
        [.., Step::Key(list), _, Step::Key(key)] => list == "env" && key == "value",
        _ => false,
    }
}

/// Users write a whole container as a block of text, with `value: |`.
fn as_block(text: &str) -> Option<Value> {
    let is_json = serde_json::from_str::<Value>(text).is_ok();
    let looks_so = text.contains(": ") || (text.contains('\n') && text.contains(':'));
    let documents = (looks_so && !is_json).then(|| yaml::documents(text).ok())??;
    <[Value; 1]>::try_from(documents)
        .ok()
        .map(|[block]| block)
        .filter(|block| block.is_object() || block.is_array())
}
