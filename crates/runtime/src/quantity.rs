//! The value of a Kubernetes quantity, whichever way it is spelled.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

/// In thousandths, rounded up, as the API server stores resources. `None` if it is negative or no quantity.
pub fn millis(text: &str) -> Option<u128> {
    let text = text.strip_prefix('+').unwrap_or(text);
    let number_ends = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, suffix) = text.split_at(number_ends);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
    let position = |prefixes: &str, prefix: &str| prefixes.find(prefix).filter(|_| prefix.len() == 1);
    let (binary, decimal) = if suffix.is_empty() {
        (0, 0)
    } else if let Some(position) = position("num kMGTPE", suffix).filter(|_| suffix != " ") {
        (0, 3 * (position as i64 - 3))
    } else if let Some(prefix) = suffix.strip_suffix('i') {
        (10 * (position("KMGTPE", prefix)? + 1), 0)
    } else {
        (0, i64::from(suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?))
    };
    let value = digits.checked_mul(1 << binary)?;
    let exponent = decimal + 3 - fraction.len() as i64;
    let scale = 10_u128.checked_pow(exponent.unsigned_abs().try_into().ok()?)?;
    if exponent < 0 { Some(value.div_ceil(scale)) } else { value.checked_mul(scale) }
}

/// `None` if it is negative or no quantity.
pub fn bytes_of(quantity: &Quantity) -> Option<u64> {
    millis(&quantity.0)?.div_ceil(1000).try_into().ok()
}
