//! Resource quantities, exact to a billionth, and spelt as Kubernetes spells them.

use std::fmt;

use serde_json::Value;

const NANOS_PER_UNIT: i128 = 1_000_000_000;
const NANOS_PER_MILLI: i128 = 1_000_000;
/// From 10^-9 up, in steps of a thousand.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// From 1 up, in steps of 1024.
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// Up to 38 digits, and below 10^29.
#[derive(Clone, Debug)]
pub struct Quantity {
    nanos: i128,
    notation: Notation,
    /// Kubernetes keeps a spelling that looks canonical to its quick test, as `1.500` and `+1` do.
    kept: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Notation {
    Decimal,
    Binary,
    Exponent,
}

/// How Kubernetes writes the quantity `text`, if it is one.
pub fn canonical_quantity(text: &str) -> Option<String> {
    Quantity::parse(text).map(|quantity| quantity.to_string())
}

impl Quantity {
    /// From a JSON string or number.
    pub fn read(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Self::parse(text),
            Value::Number(number) => Self::parse(&number.to_string()),
            _ => None,
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        let (whole, rest) =
            split_digits(text.strip_prefix(['+', '-']).unwrap_or(text).trim_start_matches('0'));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let digits = format!("{}{fraction}", if whole.is_empty() { "0" } else { whole });
        let mantissa: i128 = digits.parse().ok()?;
        let (notation, power) = read_suffix(suffix)?;
        let places = i32::try_from(fraction.len()).ok()?;
        let (size, looks_canonical) = if notation == Notation::Binary {
            let size = scale(mantissa.checked_mul(1 << power)?, 9 - places)?;
            let is_short = digits.len() as i32 + power * 3 / 10 <= 14;
            (size.min(i128::from(i64::MAX) * NANOS_PER_UNIT), is_short && places == 0 && mantissa % 8 != 0)
        } else {
            let power = power - places;
            let is_trim = digits.len() <= 18 && !digits.starts_with('0') && !digits.ends_with("000");
            (scale(mantissa, power + 9)?, is_trim && power >= -9 && power % 3 == 0)
        };
        let nanos = if text.starts_with('-') { -size } else { size };
        Some(Self { nanos, notation, kept: looks_canonical.then(|| text.into()) })
    }

    /// The value, in billionths.
    pub fn nanos(&self) -> i128 {
        self.nanos
    }

    /// The next whole thousandth away from zero, unless it is one already.
    pub fn rounded_to_milli(&self) -> Option<Self> {
        let excess = Some(self.nanos % NANOS_PER_MILLI).filter(|excess| *excess != 0)?;
        let nanos = (self.nanos - excess).checked_add(excess.signum() * NANOS_PER_MILLI)?;
        Some(Self { nanos, notation: self.notation, kept: None })
    }

    /// The one spelling that all quantities of this value share.
    pub(super) fn in_decimal(&self) -> Self {
        Self { nanos: self.nanos, notation: Notation::Decimal, kept: None }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(text) = &self.kept {
            return out.write_str(text);
        }
        if self.nanos == 0 {
            return out.write_str("0");
        }
        let units = self.nanos / NANOS_PER_UNIT;
        if self.notation == Notation::Binary && self.nanos % NANOS_PER_UNIT == 0 && units.abs() >= 1024 {
            let (number, steps) = reduce(units, 1024, BINARY_SUFFIXES.len() - 1);
            return write!(out, "{number}{}", BINARY_SUFFIXES[steps]);
        }
        if self.notation == Notation::Exponent {
            return match reduce(self.nanos, 1000, usize::MAX) {
                (number, 3) => write!(out, "{number}"),
                (number, steps) => write!(out, "{number}e{}", steps as i32 * 3 - 9),
            };
        }
        let (number, steps) = reduce(self.nanos, 1000, DECIMAL_SUFFIXES.len() - 1);
        write!(out, "{number}{}", DECIMAL_SUFFIXES[steps])
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The power is of 2 for a binary suffix, and of 10 for any other.
fn read_suffix(suffix: &str) -> Option<(Notation, i32)> {
    let step_in =
        |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix).map(|step| step as i32);
    if let Some(step) = step_in(&DECIMAL_SUFFIXES) {
        Some((Notation::Decimal, step * 3 - 9))
    } else if let Some(step) = step_in(&BINARY_SUFFIXES) {
        Some((Notation::Binary, step * 10))
    } else {
        Some((Notation::Exponent, suffix.strip_prefix(['e', 'E'])?.parse::<i16>().ok()?.into()))
    }
}

/// `number`, which is not negative, times ten to the `power`, rounded up.
fn scale(number: i128, power: i32) -> Option<i128> {
    match 10_i128.checked_pow(power.unsigned_abs()) {
        _ if number == 0 => Some(0),
        factor if power >= 0 => number.checked_mul(factor?),
        Some(divisor) => Some((number - 1) / divisor + 1),
        None => Some(1),
    }
}

/// Divides by `base` for as long as that is exact, and counts the steps.
fn reduce(mut number: i128, base: i128, most_steps: usize) -> (i128, usize) {
    let mut steps = 0;
    while steps < most_steps && number % base == 0 {
        number /= base;
        steps += 1;
    }
    (number, steps)
}
