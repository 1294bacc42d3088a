//! Amounts that are a number or a percentage.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

/// Far above any real count, and low enough that sums of a few amounts cannot overflow.
pub const UNLIMITED: i32 = 1 << 28;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Round {
    Up,
    Down,
}

/// It may have a fraction, as in "99.9%".
pub fn percent(text: &str) -> Option<f64> {
    let is_plain = |number: &&str| number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    text.strip_suffix('%').filter(is_plain)?.parse().ok()
}

/// `None` if it is negative, or text that is no percentage.
pub fn of(amount: &IntOrString, total: i32, round: Round) -> Option<i32> {
    let count = match amount {
        IntOrString::Int(count) => u64::try_from(*count).ok()?,
        IntOrString::String(text) => {
            let share = percent(text)? * f64::from(u32::try_from(total).ok()?) / 100.0;
            (if round == Round::Up { share.ceil() } else { share.floor() }) as u64
        }
    };
    Some(count.min(UNLIMITED as u64) as i32)
}

/// The value of the optional `field`. One that cannot be read is an error, as a guess could break a budget.
pub fn read(
    field: &str,
    amount: Option<&IntOrString>,
    total: i32,
    round: Round,
) -> Result<Option<i32>, String> {
    let fault = || format!("{field}: must be a number from 0 up, or a percentage such as \"20%\"");
    amount.map(|amount| of(amount, total, round).ok_or_else(fault)).transpose()
}

/// How many of `replicas` a partition leaves on old revisions. Only "100%" leaves all of several.
pub fn partition(field: &str, amount: Option<&IntOrString>, replicas: i32) -> Result<i32, String> {
    let count = read(field, amount, replicas, Round::Up)?.unwrap_or(0);
    let is_part = matches!(amount, Some(IntOrString::String(text)) if percent(text) < Some(100.0));
    Ok(count.min(if is_part && replicas > 1 { replicas - 1 } else { replicas }))
}
