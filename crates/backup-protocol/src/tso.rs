//! TiDB's timestamps.

use std::fmt;

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

const LOGICAL_BITS: u32 = 18;

/// Unix milliseconds, above a counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tso(pub u64);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadTime {
    #[error("{0:?} is not a TSO, a time such as 2030-01-31 23:59:00, or one such as 2030-01-31T23:59:00Z")]
    Form(String),
    #[error(
        "{0:?} is skipped or repeated by a change of the clocks; add its offset, as in 2030-01-31T23:59:00+01:00"
    )]
    Ambiguous(String),
}

impl Tso {
    /// Reads a time from a spec. One without an offset is in `zone`. Empty and zero mean that none is given.
    pub fn parse(text: &str, zone: &TimeZone) -> Result<Option<Self>, BadTime> {
        let text = text.trim();
        let tso = if text.is_empty() {
            Self(0)
        } else if let Ok(number) = text.parse() {
            Self(number)
        } else if let Ok(civil) = DateTime::strptime("%Y-%m-%d %H:%M:%S", text) {
            let time = zone.to_ambiguous_timestamp(civil).unambiguous();
            Self::at(time.map_err(|_| BadTime::Ambiguous(text.into()))?)
        } else {
            Self::at(text.parse().map_err(|_| BadTime::Form(text.into()))?)
        };
        Ok(Some(tso).filter(|tso| tso.0 > 0))
    }

    /// Reads a TSO from a status, where it is a number.
    pub fn stored(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number| *number > 0).map(Self)
    }

    /// A time out of range gives the nearest that is not.
    pub fn at(time: Timestamp) -> Self {
        let milliseconds = u64::try_from(time.as_millisecond()).unwrap_or(0);
        Self(milliseconds.saturating_mul(1 << LOGICAL_BITS).max(1))
    }

    pub fn time(self) -> Timestamp {
        Timestamp::from_millisecond((self.0 >> LOGICAL_BITS) as i64).unwrap_or(Timestamp::MAX)
    }
}

impl fmt::Display for Tso {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_berlin(text: &str) -> Result<Option<Tso>, BadTime> {
        Tso::parse(text, &TimeZone::get("Europe/Berlin").unwrap())
    }

    #[test]
    fn every_spelling_of_one_moment_is_the_same_tso() {
        let tso = Tso(1_700_000_000_000 << 18);

        for text in [
            "445644800000000000",
            "2023-11-14 23:13:20",
            "2023-11-14T22:13:20Z",
            " 2023-11-15T06:13:20+08:00\n",
        ] {
            assert_eq!(in_berlin(text), Ok(Some(tso)), "{text}");
        }
        assert_eq!(tso.time().to_string(), "2023-11-14T22:13:20Z");
    }

    #[test]
    fn empty_and_zero_are_no_time_but_a_very_early_one_is() {
        assert_eq!([in_berlin(""), in_berlin("0")], [Ok(None), Ok(None)]);
        assert_eq!(in_berlin("1960-01-01T00:00:00Z"), Ok(Some(Tso(1))));
    }

    #[test]
    fn a_time_that_could_mean_two_moments_or_none_is_refused() {
        for text in ["2025-10-26 02:30:00", "2025-03-30 02:30:00"] {
            assert_eq!(in_berlin(text), Err(BadTime::Ambiguous(text.into())));
        }
        for text in ["2025-10-26", "yesterday", "-1", "4.4e17"] {
            assert_eq!(in_berlin(text), Err(BadTime::Form(text.into())));
        }
    }
}
