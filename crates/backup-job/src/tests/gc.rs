use std::cell::{Cell, RefCell};

use windlass_api::tidb::Backup;
use windlass_backup_protocol::keys::SAVED_GC_LIFE_TIME;

use super::*;
use crate::{
    error::Reason,
    gc::{self, LifeTime, Setting},
    subject::Subject,
};

struct Cluster {
    value: RefCell<LifeTime>,
    is_down: Cell<bool>,
}

impl Cluster {
    fn new() -> Self {
        Self { value: LifeTime::parse("10m0s").unwrap().into(), is_down: false.into() }
    }

    fn shows(&self, text: &str) -> bool {
        self.value.borrow().text() == text
    }
}

impl Setting for Cluster {
    async fn get(&self) -> Result<LifeTime> {
        if self.is_down.get() {
            Err(Reason::ConnectTidbFailed.because("down"))
        } else {
            Ok(self.value.borrow().clone())
        }
    }

    async fn set(&self, value: &LifeTime) -> Result<()> {
        self.value.replace(value.clone());
        Ok(())
    }
}

fn job() -> (World, Subject<Backup>) {
    let world = World::new("Backup", "{}");
    let subject = Subject::new(world.client(), "default", "it");
    (world, subject)
}

fn saved(world: &World) -> Value {
    world.resource()["metadata"]["annotations"][SAVED_GC_LIFE_TIME].clone()
}

#[tokio::test]
async fn the_lifetime_is_raised_during_the_work_and_put_back_however_that_ends() {
    for ending in [Ok(()), Err(Error::Stopped), Err(Reason::StorageError.because("no"))] {
        let ((world, subject), cluster, is_ok) = (job(), Cluster::new(), ending.is_ok());
        let work = async {
            assert!(cluster.shows("72h") && saved(&world) == "10m0s");
            ending
        };

        assert_eq!(
            gc::raised_during(&world.pod(), &subject, Some(&cluster), None, work).await.is_ok(),
            is_ok
        );
        assert!(cluster.shows("10m0s") && saved(&world).is_null());
    }
}

#[tokio::test]
async fn it_is_put_back_though_the_resource_has_been_deleted() {
    let ((world, subject), cluster) = (job(), Cluster::new());
    let work = async {
        world.edit(|backup| backup["metadata"]["uid"] = json!("another"));
        Err::<(), _>(Error::Stopped)
    };

    gc::raised_during(&world.pod(), &subject, Some(&cluster), None, work).await.unwrap_err();

    assert!(cluster.shows("10m0s"));
}

#[tokio::test]
async fn nothing_is_raised_unless_the_old_value_is_stored() {
    let ((world, subject), cluster) = (job(), Cluster::new());
    world.api.lock().unwrap().refusals = [403].into();

    gc::raise(&subject, &cluster, &LifeTime::parse("72h").unwrap()).await.unwrap_err();

    assert!(cluster.shows("10m0s"));
}

#[tokio::test]
async fn a_value_that_could_not_be_put_back_fails_no_backup_and_survives_a_rerun() {
    let ((world, subject), cluster) = (job(), Cluster::new());
    let work = async {
        cluster.is_down.set(true);
        Ok(())
    };
    gc::raised_during(&world.pod(), &subject, Some(&cluster), None, work).await.unwrap();
    assert!(cluster.shows("72h") && saved(&world) == "10m0s");

    cluster.is_down.set(false);
    gc::raised_during(&world.pod(), &subject, Some(&cluster), Some("100h"), async { Ok(()) }).await.unwrap();
    assert!(cluster.shows("10m0s"));
}

#[tokio::test]
async fn jobs_that_overlap_in_any_order_are_each_covered_and_leave_the_old_value() {
    for seed in 0..100 {
        let (mut random, cluster) = (fastrand::Rng::with_seed(seed), Cluster::new());
        let mut jobs = Vec::from_iter(
            (0..3).map(|_| (job(), LifeTime::parse(["1h", "72h", "100h"][random.usize(..3)]).unwrap())),
        );
        while !jobs.is_empty() {
            let at = random.usize(..jobs.len());
            if random.u8(..3) == 0 {
                gc::put_back(&jobs.remove(at).0.1, &cluster).await.unwrap();
            } else {
                let ((_, subject), wanted) = &jobs[at];
                gc::raise(subject, &cluster, wanted).await.unwrap();
                let hours = |time: &LifeTime| windlass_runtime::parse_duration(time.text()).unwrap();
                assert!(hours(&cluster.value.borrow()) >= hours(wanted), "seed {seed}");
            }
        }
        assert!(cluster.shows("10m0s"), "seed {seed}: {:?}", cluster.value);
    }
}

#[test]
fn only_a_duration_gets_into_a_statement() {
    assert!(["1h' --", "", "3 days", "-1h", "1h\\"].iter().all(|text| LifeTime::parse(text).is_err()));
}
