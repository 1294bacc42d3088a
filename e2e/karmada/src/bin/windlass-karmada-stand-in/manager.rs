//! The controller-manager, the scheduler and the descheduler. Each only renews its Lease, and holds no election.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::{ObjectMeta, Patch, PatchParams};
use kube::{Api, Client};
use tokio::time::{sleep, timeout};

use crate::flags::Flags;
use crate::{Program, api, serve};

const RETRY_PERIOD: Duration = Duration::from_secs(2);
const RENEW_DEADLINE: Duration = Duration::from_secs(10);

/// What all three watch, of the kinds that the stand-in's tarball and servers have.
const WATCHED: [&str; 2] =
    ["/apis/work.karmada.io/v1alpha2/resourcebindings", "/apis/cluster.karmada.io/v1alpha1/clusters"];

pub async fn run(program: Program, name: &str, client: Client, flags: &Flags) -> Result<()> {
    for file in ["ca", "cert", "key"].map(|file| flags.optional(&format!("scheduler-estimator-{file}-file")))
    {
        file.map(|path| fs::read(path).with_context(|| format!("cannot read {path}"))).transpose()?;
    }
    let start = async {
        // The real controller-manager exits on a missing kind. The others wait for it.
        while let Err(error) = list_watched(&client).await {
            if program == Program::ControllerManager {
                return Err(error);
            }
            eprintln!("{error:#}");
            sleep(RETRY_PERIOD).await;
        }
        lead(Api::namespaced(client.clone(), flags.get("leader-elect-resource-namespace")?), name).await
    };
    tokio::try_join!(start, serve::plain(flags.get("health-probe-bind-address")?, serve::probes())).map(drop)
}

async fn list_watched(client: &Client) -> Result<()> {
    for path in WATCHED {
        api::get(client, path).await?;
    }
    Ok(())
}

/// Returns only when the Lease is lost.
async fn lead(leases: Api<Lease>, name: &str) -> Result<()> {
    let (as_owner, mut renewed) = (PatchParams::apply(name).force(), Instant::now());
    loop {
        let spec = LeaseSpec { renew_time: Some(MicroTime(Timestamp::now())), ..LeaseSpec::default() };
        let metadata = ObjectMeta { name: Some(name.into()), ..ObjectMeta::default() };
        let lease = Patch::Apply(Lease { metadata, spec: Some(spec) });
        let renewal =
            async { anyhow::Ok(timeout(RENEW_DEADLINE, leases.patch(name, &as_owner, &lease)).await??) };
        match renewal.await {
            Ok(_) => renewed = Instant::now(),
            Err(error) if renewed.elapsed() < RENEW_DEADLINE => {
                eprintln!("cannot renew the Lease: {error:#}")
            }
            Err(error) => return Err(error.context("the Lease is lost")),
        }
        sleep(RETRY_PERIOD).await;
    }
}
