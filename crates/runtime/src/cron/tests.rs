use jiff::{Timestamp, tz::TimeZone};

use super::{Cron, Dialect, split_zone};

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

#[test]
fn in_version_3_a_star_under_a_step_restricts_the_days() {
    let first = |text| {
        let slot = Cron::parse(text, Dialect::V3)
            .unwrap()
            .next("2030-01-01T00:00:00Z".parse().unwrap(), &TimeZone::UTC);
        slot.unwrap().strftime("%a %d").to_string()
    };

    assert_eq!(first("0 0 */2 * fri"), "Thu 03");
    assert_eq!(first("0 0 */1 * fri"), "Fri 04");
}

#[test]
fn a_prefix_names_a_zone() {
    assert_eq!(split_zone("TZ=Asia/Tokyo @daily"), (Some("Asia/Tokyo"), "@daily"));
    assert_eq!(split_zone("CRON_TZ=UTC 0 0 * * *"), (Some("UTC"), "0 0 * * *"));
    assert_eq!(split_zone("TZ=UTC"), (Some("UTC"), ""));
    assert_eq!(split_zone("@daily"), (None, "@daily"));
}

#[test]
fn the_latest_slot_is_the_one_that_a_walk_would_end_on() {
    let (zone, start) =
        (TimeZone::get("Europe/Berlin").unwrap(), "2030-10-25T00:00:07Z".parse::<Timestamp>().unwrap());

    for text in ["*/7 * * * *", "30 2 * * *", "0 0 1 * *", "@every 50m", "0 0 30 2 *"] {
        let cron: Cron = text.parse().unwrap();
        for seconds in [-60, 0, 412, 413, 3000, 174_592, 174_593, 178_193, 900_000] {
            let until = start + jiff::SignedDuration::from_secs(seconds);
            let walk = std::iter::successors(cron.next(start, &zone), |time| cron.next(*time, &zone));

            assert_eq!(
                cron.latest(start, until, &zone),
                walk.take_while(|slot| *slot <= until).last(),
                "{text} {until}"
            );
        }
    }
}
