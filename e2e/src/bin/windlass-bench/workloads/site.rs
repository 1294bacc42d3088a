//! A new control plane with one manager at work on it.

use std::{
    collections::BTreeMap,
    slice,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use kube::api::{DynamicObject, PostParams};
use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;
use windlass_cluster::ControlPlane;
use windlass_e2e::{
    Admin, Kind, Running, eventually,
    workloads::{free_port, objects},
};

use super::manager::{Manager, NAMESPACE};
use crate::cost::{self, Usage};

pub const LIMIT: Duration = Duration::from_secs(1800);

pub struct Site<'a> {
    pub admin: Admin,
    manager: &'a Manager,
    process: Running,
    webhook_port: u16,
    folder: TempDir,
    plane: ControlPlane,
}

impl<'a> Site<'a> {
    pub async fn open(manager: &'a Manager) -> anyhow::Result<Self> {
        let (plane, folder) = (ControlPlane::start()?, tempfile::tempdir()?);
        let (admin, webhook_port) = (Admin::connect(plane.kubeconfig(), "default").await?, free_port());
        manager.install(&admin, plane.kubeconfig()).await?;
        let process = manager.start(plane.kubeconfig(), webhook_port, folder.path());
        let site = Self { admin, manager, process, webhook_port, folder, plane };
        site.await_work().await?;
        Ok(site)
    }

    /// Clears the locks, so that the new process need not wait them out.
    pub async fn restart(&mut self) -> anyhow::Result<()> {
        self.process.signal(Signal::KILL);
        self.process.exited().await;
        let locks = self.admin.in_namespace(NAMESPACE).api(Kind::Lease);
        locks.delete_collection(&Default::default(), &Default::default()).await?;
        self.process = self.manager.start(self.plane.kubeconfig(), self.webhook_port, self.folder.path());
        self.await_work().await
    }

    /// Waits until its webhook has defaulted an empty CloneSet, its controller has reported on that, and it rests.
    async fn await_work(&self) -> anyhow::Result<()> {
        let name = format!("empty-{}", fastrand::u32(..));
        let empty = objects::cloneset(&name, 0, json!({}));
        eventually("the webhooks to answer", async || {
            let admitted = self.dry_run(Kind::CloneSet, &empty).await.ok()?;
            admitted["spec"]["updateStrategy"]["type"].is_string().then_some(())
        })
        .await;
        self.admin.create(Kind::CloneSet, empty).await;
        self.admin.until_within(LIMIT, Kind::CloneSet, &name, objects::is_current).await;
        self.rest().await
    }

    /// The object as it would be created.
    pub async fn dry_run(&self, kind: Kind, object: &Value) -> anyhow::Result<Value> {
        let mut object: DynamicObject = serde_json::from_value(object.clone())?;
        object.types = DynamicObject::new("", &kind.resource()).types;
        let params = PostParams { dry_run: true, ..PostParams::default() };
        Ok(json!(self.admin.api(kind).create(&params, &object).await?))
    }

    /// Waits for two seconds without a write, and with hardly any use of the CPU.
    pub async fn rest(&self) -> anyhow::Result<()> {
        let started = Instant::now();
        loop {
            let (writes, cpu) = (self.writes().await?, self.usage()?.cpu_seconds);
            tokio::time::sleep(Duration::from_secs(2)).await;
            if self.usage()?.cpu_seconds - cpu < 0.1 && self.writes().await? == writes {
                return Ok(());
            }
            ensure!(started.elapsed() < LIMIT, "{} never came to rest", self.manager.name);
        }
    }

    /// By resource, with Events but without Leases.
    pub async fn writes(&self) -> anyhow::Result<BTreeMap<String, u64>> {
        let mut writes = cost::writes(&self.admin).await?;
        writes.remove("leases");
        Ok(writes)
    }

    pub fn usage(&self) -> anyhow::Result<Usage> {
        Usage::of(slice::from_ref(&self.process))
            .with_context(|| format!("{} is gone:\n{}", self.manager.name, self.process.log()))
    }
}
