use jiff::{Timestamp, tz::TimeZone};

use crate::schedule::cron::Cron;

fn slots(text: &str, zone: &str, from: &str) -> Vec<String> {
    let (cron, zone): (Cron, _) = (text.parse().unwrap(), TimeZone::get(zone).unwrap());
    let all = std::iter::successors(Some(from.parse::<Timestamp>().unwrap()), |time| cron.next(*time, &zone));
    all.skip(1).take(2).map(|time| time.strftime("%y-%m-%d %H:%M").to_string()).collect()
}

#[test]
fn each_form_of_the_dialect_names_its_slots() {
    let cases = [
        ("*/20 * * * *", ["30-01-01 00:20", "30-01-01 00:40"]),
        ("50/5 1-5/4 * * ?", ["30-01-01 01:50", "30-01-01 01:55"]),
        (" 0\t3,,7 ? * *\n", ["30-01-01 03:00", "30-01-01 07:00"]),
        ("0 0 * Feb-MAR sat", ["30-02-02 00:00", "30-02-09 00:00"]),
        ("0 0 5 * fri", ["30-01-04 00:00", "30-01-05 00:00"]),
        ("0 0 */2 * fri", ["30-01-11 00:00", "30-01-25 00:00"]),
        ("0 0 29 2 *", ["32-02-29 00:00", "36-02-29 00:00"]),
        ("@yearly", ["31-01-01 00:00", "32-01-01 00:00"]),
        ("@monthly", ["30-02-01 00:00", "30-03-01 00:00"]),
        ("@weekly", ["30-01-06 00:00", "30-01-13 00:00"]),
        ("@midnight", ["30-01-02 00:00", "30-01-03 00:00"]),
        ("@every 1h30m", ["30-01-01 01:30", "30-01-01 03:00"]),
    ];

    for (text, expected) in cases {
        assert_eq!(slots(text, "UTC", "2030-01-01T00:00:00.5Z"), expected, "{text}");
    }
}

#[test]
fn a_time_that_the_clocks_skip_has_no_slot_and_one_that_they_repeat_has_two() {
    let from = |time| slots("30 2 * * *", "Europe/Berlin", time);

    assert_eq!(from("2030-03-30T00:00:00Z"), ["30-03-30 01:30", "30-04-01 00:30"]);
    assert_eq!(from("2030-10-27T00:00:00Z"), ["30-10-27 00:30", "30-10-27 01:30"]);
}

#[test]
fn a_date_that_does_not_exist_never_comes() {
    for zone in ["UTC", "America/New_York"] {
        assert_eq!(slots("0 0 30 2 *", zone, "2030-01-01T00:00:00Z"), [""; 0]);
    }
}

#[test]
fn a_fault_names_its_field_and_its_text() {
    let cases = [
        ("", "there are 0"),
        ("0 0 0 * * *", "there are 6"),
        ("CRON_TZ=Asia/Tokyo 0 0 * * *", "--time-zone"),
        ("0 0 * * 7", "\"7\" is no day of the week from 0 to 6"),
        ("0 22-2 * * *", "\"22-2\" is no hour"),
        ("*/0 * * * *", "\"*/0\" is no minute"),
        ("0 0 L * *", "\"L\" is no day of the month"),
        ("@reboot", "none of @yearly"),
        ("@every 1d", "@every: expected a duration"),
    ];

    for (text, expected) in cases {
        let fault = text.parse::<Cron>().unwrap_err().to_string();
        assert!(fault.contains(expected), "{text}: {fault}");
    }
}
