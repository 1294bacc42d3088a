use jiff::Timestamp;
use serde_json::json;
use windlass_runtime::prometheus_client::{encoding::text::encode, registry::Registry};

use super::{
    LOG,
    world::{World, at_hour, minutes, name, tso},
};
use crate::schedule::metrics::Metrics;

fn scrape(metrics: &Metrics) -> Vec<i64> {
    let (mut registry, mut text) = (Registry::default(), String::new());
    registry.register("success", "", metrics.last_success.clone());
    registry.register("size", "", metrics.size.clone());
    registry.register("checkpoint", "", metrics.checkpoint.clone());
    registry.register("lag", "", metrics.lag.clone());
    encode(&mut text, &registry).unwrap();
    let values = text.lines().filter_map(|line| line.split_once(r#"{namespace="ns",schedule="s"} "#));
    values.map(|(_, value)| value.parse().unwrap()).collect()
}

#[test]
fn the_series_tell_of_the_newest_good_snapshot_and_go_with_the_schedule() {
    let (mut world, metrics) = (World::with(&[]), Metrics::default());
    metrics.record(&world.play("F").observe("s"));
    assert_eq!(scrape(&metrics), [0, 0]);

    world.play("CCF").backups.patch(&name(3), json!({"status": {"backupSize": 77}}));
    metrics.record(&world.observe("s"));
    assert_eq!(scrape(&metrics), [at_hour(3).as_second(), 77]);

    metrics.record(&world.edit(LOG).observe("s"));
    metrics.forget(world.schedules.get("s").unwrap().key());
    assert!(scrape(&metrics).is_empty());
}

#[test]
fn the_lag_is_measured_at_the_scrape_and_not_in_a_pass() {
    let (mut world, metrics) = (World::with(&[LOG]), Metrics::default());
    let checkpoint = Timestamp::now() - minutes(10);
    world.backups.patch("log-s", json!({"status": {"logCheckpointTs": tso(checkpoint)}}));
    metrics.record(&world.observe("s"));

    let values = scrape(&metrics);

    assert_eq!(values[2], checkpoint.as_second());
    assert!((600..=Timestamp::now().as_second() - checkpoint.as_second()).contains(&values[3]), "{values:?}");
}
