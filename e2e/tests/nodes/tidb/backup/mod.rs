//! Backups and restores, from `helm install`, beside the cluster controller and into a real S3 server.

mod bucket;
mod data;
mod deaths;
mod dumps;
mod restores;
mod schedule;
mod site;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use self::site::Site;
use super::database::Database;
use crate::harness::Turn;

/// One test, since each step needs what the last has left in the bucket.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn what_is_backed_up_is_kept_as_long_as_asked_and_comes_back_the_same() {
    let turn = Turn::take().await;
    let db = Database::create(&turn, include_str!("one-of-each.yaml"));
    let site = Site::install(&db).await;
    site.data.grow();

    schedule::fire_three_times(&site).await;
    schedule::keep_the_newest_two(&site).await;
    let (moment, as_it_was) = (site.data.grow(), site.data.contents());
    let last_write = site.data.grow();
    schedule::keep_only_the_base_of_the_log(&site, last_write).await;
    restores::to_a_point_in_time(&site, moment, &as_it_was).await;
    site.db.assert_no_right_was_missed();

    site.confine_to_its_namespace();
    let backup = deaths::evict_and_then_kill_a_job(&site).await;
    restores::from_a_snapshot(&site, &backup).await;
    dumps::export_and_import(&site).await;
    site.db.assert_no_right_was_missed();
}

/// So that a failed comparison prints no megabytes.
fn hash(bytes: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes)
}
