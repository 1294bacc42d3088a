//! Maintenance windows, such as `Mon-Fri 22:00-05:00 Europe/Berlin; Sat,Sun 00:00-24:00`.

use std::str::FromStr;

use jiff::{Timestamp, ToSpan, civil::Date, tz::TimeZone};

const DAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const DAY: i32 = 24 * 60;
const MOST_WINDOWS: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub struct Windows(Vec<Window>);

#[derive(Clone, Debug, PartialEq)]
struct Window {
    /// Those on which it opens, from Monday.
    days: [bool; 7],
    /// In minutes of the wall clock since that day's midnight. It may close on the next day.
    opens: i32,
    closes: i32,
    zone: TimeZone,
}

impl Windows {
    /// When one next opens, unless one is open.
    pub fn closed_until(&self, now: Timestamp) -> Option<Timestamp> {
        self.0.iter().filter_map(|window| window.next_opening(now)).min().filter(|opens| *opens > now)
    }
}

impl Window {
    /// Of the first that has not closed. A change of the clocks can swallow one, so it looks two weeks ahead.
    fn next_opening(&self, now: Timestamp) -> Option<Timestamp> {
        let at = |date: Date, minutes: i32| {
            self.zone.to_timestamp(date.at(0, 0, 0, 0).checked_add(minutes.minutes()).ok()?).ok()
        };
        let dates = self.zone.to_datetime(now).date().yesterday().ok()?.series(1.day()).take(16);
        dates
            .filter(|date| self.days[date.weekday().to_monday_zero_offset() as usize])
            .filter_map(|date| at(date, self.opens).zip(at(date, self.closes)))
            .find_map(|(opens, closes)| (closes > now.max(opens)).then_some(opens))
    }
}

impl FromStr for Windows {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let entries = text.split([';', '\n']).map(str::trim).filter(|entry| !entry.is_empty());
        match entries.clone().count() {
            0 => Err("names no window; remove it to allow all times".into()),
            1..=MOST_WINDOWS => entries.map(Window::from_str).collect::<Result<_, _>>().map(Self),
            _ => Err(format!("names more than {MOST_WINDOWS} windows")),
        }
    }
}

impl FromStr for Window {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let form = || format!("{text:?} is not of the form \"Mon-Fri 22:00-05:00 Europe/Berlin\"");
        let (days, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit()).ok_or_else(form)?);
        let (hours, zone) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
        let (opens, closes) = hours.split_once(['-', '–']).ok_or_else(form)?;
        let (opens, closes) = minutes(opens).filter(|it| *it < DAY).zip(minutes(closes)).ok_or_else(form)?;
        if opens == closes {
            return Err(format!("{text:?} opens as it closes; a whole day is 00:00-24:00"));
        }
        let zone = match zone {
            "" => TimeZone::UTC,
            name => {
                TimeZone::get(name).map_err(|_| format!("{name:?} is no time zone, as Europe/Berlin is"))?
            }
        };
        let closes = if closes < opens { closes + DAY } else { closes };
        Ok(Self { days: weekdays(days.trim())?, opens, closes, zone })
    }
}

fn minutes(time: &str) -> Option<i32> {
    let (hour, minute) = time.trim().split_once(':')?;
    let (hour, minute) = (hour.parse::<u8>().ok()?, minute.parse::<u8>().ok().filter(|_| minute.len() == 2)?);
    Some(i32::from(hour) * 60 + i32::from(minute)).filter(|total| minute < 60 && *total <= DAY)
}

/// A range may wrap, as `Fri-Mon` does. No day at all means every day.
fn weekdays(text: &str) -> Result<[bool; 7], String> {
    let day = |name: &str| {
        let short = name.trim().to_lowercase();
        let found = DAYS.iter().position(|day| short.len() >= 3 && day.starts_with(&short));
        found.ok_or_else(|| format!("{:?} is no day of the week", name.trim()))
    };
    let mut days = [text.is_empty(); 7];
    for range in text.split(',').filter(|_| !text.is_empty()) {
        let (first, last) = range.split_once(['-', '–']).unwrap_or((range, range));
        let (first, last) = (day(first)?, day(last)?);
        (0..=(last + 7 - first) % 7).for_each(|offset| days[(first + offset) % 7] = true);
    }
    Ok(days)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_window_follows_the_wall_clock_of_its_zone() {
        const NIGHTS: &str = "Mon-Fri 22:00-05:00 Europe/Berlin";
        // 2027-01-01 is a Friday. Berlin's clocks skip 02:00 on 2027-03-28, and repeat it on 2027-10-31.
        for (windows, now, opens) in [
            (NIGHTS, "2027-01-01T20:59:59Z", Some("2027-01-01T21:00:00Z")),
            (NIGHTS, "2027-01-01T21:00:00Z", None),
            (NIGHTS, "2027-01-02T03:59:59Z", None),
            (NIGHTS, "2027-01-02T04:00:00Z", Some("2027-01-04T21:00:00Z")),
            (NIGHTS, "2027-07-02T12:00:00Z", Some("2027-07-02T20:00:00Z")),
            ("Sun 02:00-03:00 Europe/Berlin", "2027-03-27T12:00:00Z", Some("2027-04-04T00:00:00Z")),
            ("Sun 02:00-03:00 Europe/Berlin", "2027-10-31T01:30:00Z", None),
            ("Fri-Mon 00:00-24:00", "2027-01-04T23:59:59Z", None),
            ("Fri-Mon 00:00-24:00", "2027-01-05T00:00:00Z", Some("2027-01-08T00:00:00Z")),
            (
                "Sat 01:00-02:00 Pacific/Auckland; 15:00-16:00",
                "2027-01-01T11:00:00Z",
                Some("2027-01-01T12:00:00Z"),
            ),
        ] {
            let found = windows.parse::<Windows>().unwrap().closed_until(now.parse().unwrap());

            assert_eq!(found.map(|time| time.to_string()).as_deref(), opens, "{windows} at {now}");
        }
    }

    #[test]
    fn it_reads_as_people_type_it() {
        let clean = "Sat,Sun 02:00-06:00 Etc/GMT+5;Mon 22:00-00:00".parse::<Windows>().unwrap();

        assert_eq!(" saturday, SUN  2:00 – 6:00 Etc/GMT+5\r\nMon 22:00-24:00 ;\n".parse(), Ok(clean));
    }

    #[test]
    fn what_could_mean_two_things_or_nothing_is_refused() {
        for (text, cause) in [
            (" ", "names no window"),
            ("Sat", "not of the form"),
            ("Sat 2-6", "not of the form"),
            ("Sat 02:00-24:01", "not of the form"),
            ("Sat 02:60-04:00", "not of the form"),
            ("Sat 02:00-06:00 +01:00", "not of the form"),
            ("0 2 * * 6", "not of the form"),
            ("Sat 02:00-02:00", "opens as it closes"),
            ("T 02:00-06:00", "\"T\" is no day"),
            ("Sat Sun 02:00-06:00", "\"Sat Sun\" is no day"),
            ("Sat 02:00-06:00 CEST", "\"CEST\" is no time zone"),
            ("Sat 02:00-06:00 pm", "\"pm\" is no time zone"),
            (&"02:00-06:00;".repeat(51), "more than 50"),
        ] {
            assert!(text.parse::<Windows>().is_err_and(|error| error.contains(cause)), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_is_open_when_the_clock_says_so_and_opens_when_it_says_that_it_will(
            day in 0..7_usize, opens in 0..24_i8, hours in 1..24_i8, second in 1_800_000_000..1_900_000_000_i64,
        ) {
            let text = format!("{} {opens}:00-{}:00 Asia/Kolkata", DAYS[day], (opens + hours) % 24);
            let (windows, now) = (text.parse::<Windows>().unwrap(), Timestamp::from_second(second).unwrap());
            let clock = now.in_tz("Asia/Kolkata").unwrap();
            let hour_of_week = i32::from(clock.weekday().to_monday_zero_offset()) * 24 + i32::from(clock.hour());
            let is_open = (hour_of_week - day as i32 * 24 - i32::from(opens)).rem_euclid(7 * 24) < hours.into();

            let next = windows.closed_until(now);

            prop_assert_eq!(next.is_none(), is_open);
            if let Some(next) = next {
                prop_assert_eq!(windows.closed_until(next), None);
                prop_assert_eq!(windows.closed_until(next - 1.second()), Some(next));
            }
        }
    }
}
