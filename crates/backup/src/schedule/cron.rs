//! Upstream's cron dialect, that of robfig/cron 1.2.
//!
//! A slot is a moment at which the zone's clocks show a matching time. So a time that a change of the clocks
//! skips has no slot, and one that it repeats has two.

use std::{iter, str::FromStr};

use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, DateTime},
    tz::TimeZone,
};
use windlass_runtime::parse_duration;

/// The longest wait for a date, such as 29 February, to fall on a given weekday again.
const HORIZON: SignedDuration = SignedDuration::from_hours(40 * 366 * 24);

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
    /// Written with `*` or `?`, even under a step.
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
            [first, ..] if first.contains("TZ=") => Err(BadCron::Zone),
            [minutes, hours, days, months, weekdays] => Ok(Self::At(Calendar {
                minutes: MINUTE.list(minutes)?,
                hours: HOUR.list(hours)?,
                days: DAY.list(days)?,
                months: MONTH.list(months)?,
                weekdays: WEEKDAY.list(weekdays)?,
            })),
            ref fields => Err(BadCron::Count(fields.len())),
        }
    }
}

impl Field {
    fn list(&'static self, text: &str) -> Result<Values, BadCron> {
        text.split(',').filter(|text| !text.is_empty()).try_fold(Values::default(), |all, text| {
            let more = self.range(text).ok_or_else(|| BadCron::Range { field: self, text: text.into() })?;
            Ok(Values { bits: all.bits | more.bits, starred: all.starred || more.starred })
        })
    }

    fn range(&self, text: &str) -> Option<Values> {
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
        (bits != 0).then_some(Values { bits, starred })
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
