//! Schedules, in the dialects of the Go library robfig/cron.
//!
//! A slot is a moment at which the zone's clocks show a matching time. So a time that a change of the clocks
//! skips has no slot, and one that it repeats has two.

#[cfg(test)]
mod tests;

use std::{iter, str::FromStr};

use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, DateTime},
    tz::TimeZone,
};

use crate::parse_duration;

/// The longest wait for a date, such as 29 February, to fall on a given weekday again.
const HORIZON: SignedDuration = SignedDuration::from_hours(40 * 366 * 24);

/// They differ in whether a day field such as `*/2` is unrestricted. If either day field is, a date must match both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// It is. [`FromStr`] reads this dialect.
    V1,
    /// It is not. Pass the text through [`split_zone`] first.
    V3,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cron {
    Every(SignedDuration),
    At(Calendar),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Calendar {
    minutes: Values,
    hours: Values,
    days: Values,
    months: Values,
    weekdays: Values,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Values {
    bits: u64,
    /// Written with `*` or `?`, and so unrestricted.
    starred: bool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadCron {
    #[error("five fields are needed (minute, hour, day of month, month, day of week), and there are {0}")]
    Count(usize),
    #[error("it cannot name a zone; the controller's --time-zone does")]
    Zone,
    #[error("{0:?} is none of @yearly, @annually, @monthly, @weekly, @daily, @midnight, @hourly and @every")]
    Descriptor(String),
    #[error("@every: {0}")]
    Period(String),
    #[error("{text:?} is no {} from {} to {}, nor a rising range of them with a step above 0", .field.name, .field.min, .field.max)]
    Range { field: &'static Field, text: String },
}

#[derive(Debug, PartialEq)]
pub struct Field {
    name: &'static str,
    min: usize,
    max: usize,
    /// For the values from `min` on.
    words: &'static [&'static str],
}

const MINUTE: Field = Field { name: "minute", min: 0, max: 59, words: &[] };
const HOUR: Field = Field { name: "hour", min: 0, max: 23, words: &[] };
const DAY: Field = Field { name: "day of the month", min: 1, max: 31, words: &[] };
const MONTH: Field = Field {
    name: "month",
    min: 1,
    max: 12,
    words: &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
};
const WEEKDAY: Field = Field {
    name: "day of the week",
    min: 0,
    max: 6,
    words: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
};

impl FromStr for Cron {
    type Err = BadCron;

    fn from_str(text: &str) -> Result<Self, BadCron> {
        Self::parse(text, Dialect::V1)
    }
}

/// The zone that a `TZ=` or `CRON_TZ=` prefix names, and the rest.
pub fn split_zone(text: &str) -> (Option<&str>, &str) {
    let Some(rest) = text.strip_prefix("TZ=").or(text.strip_prefix("CRON_TZ=")) else { return (None, text) };
    let (zone, fields) = rest.split_once(' ').unwrap_or((rest, ""));
    (Some(zone), fields)
}

impl Cron {
    pub fn parse(text: &str, dialect: Dialect) -> Result<Self, BadCron> {
        match Vec::from_iter(text.split_whitespace())[..] {
            ["@yearly" | "@annually"] => "0 0 1 1 *".parse(),
            ["@monthly"] => "0 0 1 * *".parse(),
            ["@weekly"] => "0 0 * * 0".parse(),
            ["@daily" | "@midnight"] => "0 0 * * *".parse(),
            ["@hourly"] => "0 * * * *".parse(),
            ["@every", period] => {
                let period = parse_duration(period).map_err(|fault| BadCron::Period(fault.to_string()))?;
                Ok(Self::Every(SignedDuration::from_secs(period.as_secs().max(1) as i64)))
            }
            [first, ..] if first.starts_with('@') => Err(BadCron::Descriptor(text.trim().into())),
            [first, ..] if first.contains("TZ=") && dialect == Dialect::V1 => Err(BadCron::Zone),
            [minutes, hours, days, months, weekdays] => Ok(Self::At(Calendar {
                minutes: MINUTE.list(minutes, dialect)?,
                hours: HOUR.list(hours, dialect)?,
                days: DAY.list(days, dialect)?,
                months: MONTH.list(months, dialect)?,
                weekdays: WEEKDAY.list(weekdays, dialect)?,
            })),
            ref fields => Err(BadCron::Count(fields.len())),
        }
    }
}

impl Field {
    fn list(&'static self, text: &str, dialect: Dialect) -> Result<Values, BadCron> {
        text.split(',').filter(|text| !text.is_empty()).try_fold(Values::default(), |all, text| {
            let more =
                self.range(text, dialect).ok_or_else(|| BadCron::Range { field: self, text: text.into() })?;
            Ok(Values { bits: all.bits | more.bits, starred: all.starred || more.starred })
        })
    }

    fn range(&self, text: &str, dialect: Dialect) -> Option<Values> {
        let (span, step) = text.split_once('/').map_or((text, None), |(span, step)| (span, Some(step)));
        let (from, to) = span.split_once('-').map_or((span, None), |(from, to)| (from, Some(to)));
        let starred = ["*", "?"].contains(&from);
        let values = match to {
            _ if starred => self.min..=self.max,
            Some(to) => self.value(from)?..=self.value(to)?,
            None if step.is_some() => self.value(from)?..=self.max,
            None => self.value(from)?..=self.value(from)?,
        };
        let step = step.unwrap_or("1").parse().ok().filter(|step| *step > 0)?;
        let bits = values.step_by(step).fold(0, |bits, value| bits | 1 << value);
        (bits != 0).then_some(Values { bits, starred: starred && (step == 1 || dialect == Dialect::V1) })
    }

    fn value(&self, text: &str) -> Option<usize> {
        let named = self.words.iter().position(|word| word.eq_ignore_ascii_case(text));
        let value = named.map(|position| self.min + position).or_else(|| text.parse().ok());
        value.filter(|value| (self.min..=self.max).contains(value))
    }
}

impl Values {
    fn has(self, value: i8) -> bool {
        self.bits >> value & 1 == 1
    }
}

impl Cron {
    /// The first slot after `time`. `None` if there never is one.
    pub fn next(&self, time: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let calendar = match self {
            Self::Every(period) => return Timestamp::from_second(time.as_second() + period.as_secs()).ok(),
            Self::At(calendar) => calendar,
        };
        let mut from = Timestamp::from_second(time.as_second() + 1).ok()?;
        let horizon = from.checked_add(HORIZON).ok()?;
        // Between two changes of the clocks, civil time is plain arithmetic.
        while from < horizon {
            let until = zone.following(from).next().map_or(horizon, |change| change.timestamp());
            let offset = zone.to_offset(from);
            if let Some(slot) = calendar.first(offset.to_datetime(from), offset.to_datetime(until)) {
                return offset.to_timestamp(slot).ok();
            }
            from = until;
        }
        None
    }

    /// The last of the slots that follow `after`, up to and including `until`.
    pub fn latest(&self, after: Timestamp, until: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let due_after =
            |second| self.next(Timestamp::from_second(second).ok()?, zone).filter(|slot| *slot <= until);
        let (mut latest, mut bound) = (due_after(after.as_second())?.as_second(), until.as_second());
        if let Self::Every(period) = self {
            return Timestamp::from_second(bound - (bound - latest) % period.as_secs()).ok();
        }
        // A search by halves, as years of slots may have been missed. None is due after `bound`.
        while latest < bound {
            let middle = latest + (bound - latest) / 2;
            match due_after(middle) {
                Some(slot) => latest = slot.as_second(),
                None => bound = middle,
            }
        }
        Timestamp::from_second(latest).ok()
    }
}

impl Calendar {
    fn first(&self, from: DateTime, until: DateTime) -> Option<DateTime> {
        let dates = iter::successors(Some(from.date()), |date| date.tomorrow().ok());
        let dates = dates.take_while(|date| *date <= until.date()).filter(|date| self.has(*date));
        let hours =
            dates.flat_map(|date| (0..24).filter(|hour| self.hours.has(*hour)).map(move |hour| (date, hour)));
        let mut slots = hours.flat_map(|(date, hour)| {
            (0..60).filter(|minute| self.minutes.has(*minute)).map(move |minute| date.at(hour, minute, 0, 0))
        });
        slots.find(|slot| *slot >= from).filter(|slot| *slot < until)
    }

    fn has(&self, date: Date) -> bool {
        let (day, weekday) =
            (self.days.has(date.day()), self.weekdays.has(date.weekday().to_sunday_zero_offset()));
        let needs_both = self.days.starred || self.weekdays.starred;
        self.months.has(date.month()) && if needs_both { day && weekday } else { day || weekday }
    }
}
