//! Which ordinals are wanted, and the names that go with one.

use std::ops::RangeInclusive;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::Value;

use crate::pods::draft::claim_template_name;

/// As many pods as Kubernetes supports in a whole cluster.
pub const MOST_REPLICAS: i32 = 150_000;
const HIGHEST: u32 = i32::MAX as u32;

/// The first `replicas` numbers from `start` on that are not reserved. Ranges are jumped over, however long.
pub fn wanted(start: i32, replicas: usize, reserved: &[IntOrString]) -> Result<Vec<u32>, String> {
    let mut next = u32::try_from(start).map_err(|_| "spec.ordinals.start: must not be negative")?;
    let ranges = reserved.iter().enumerate().map(|(place, entry)| {
        range(entry).ok_or_else(|| {
            format!("spec.reserveOrdinals[{place}]: must be a number from 0 up, or a range such as \"3-7\"")
        })
    });
    let mut ranges = ranges.collect::<Result<Vec<_>, _>>()?;
    ranges.sort_by_key(|range| *range.start());
    let mut ordinals = Vec::with_capacity(replicas);
    for range in ranges {
        ordinals.extend((next..*range.start()).take(replicas - ordinals.len()));
        next = next.max(range.end() + 1);
    }
    ordinals.extend((next..=HIGHEST).take(replicas - ordinals.len()));
    match ordinals.len() == replicas {
        true => Ok(ordinals),
        false => Err(format!("spec.replicas: too few ordinals up to {HIGHEST} are free")),
    }
}

pub fn range(entry: &IntOrString) -> Option<RangeInclusive<u32>> {
    let (first, last): (i32, i32) = match entry {
        IntOrString::Int(ordinal) => (*ordinal, *ordinal),
        IntOrString::String(text) => {
            let (first, last) = text.split_once('-')?;
            (first.parse().ok()?, last.parse().ok()?)
        }
    };
    Some(first.try_into().ok()?..=last.try_into().ok()?).filter(|range| !range.is_empty())
}

/// A name that ends in an ordinal, cut before its last dash. `db-01` has none, or two pods could share one.
pub fn split(name: &str) -> Option<(&str, u32)> {
    let (stem, digits) = name.rsplit_once('-')?;
    let ordinal = digits.parse().ok().filter(|ordinal| *ordinal <= HIGHEST)?;
    (digits == "0" || !digits.starts_with('0')).then_some((stem, ordinal))
}

pub fn of(set: &str, pod: &str) -> Option<u32> {
    split(pod).filter(|(stem, _)| *stem == set).map(|(_, ordinal)| ordinal)
}

pub fn pod_name(set: &str, ordinal: u32) -> String {
    format!("{set}-{ordinal}")
}

pub fn claim_name(template: &Value, pod: &str) -> String {
    format!("{}-{pod}", claim_template_name(template))
}
