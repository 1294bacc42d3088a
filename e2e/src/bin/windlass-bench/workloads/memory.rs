//! Memory at rest: in the process that created the pods, and in one that found them there.

use serde_json::json;
use windlass_e2e::Kind;

use super::{fleet, manager::Manager, site::Site};

/// In MiB.
pub struct Measured {
    pods: usize,
    after_creating: f64,
    after_restart: f64,
}

pub fn print_heading() {
    println!(
        "\n| Manager | Pods held | After creating them | Peak | After a restart | Peak | CPU to start |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
}

/// Grows one fleet through `sizes`, which ascend.
pub async fn measure(manager: &Manager, sizes: &[usize]) -> anyhow::Result<Vec<Measured>> {
    let (mut site, mut measured) = (Site::open(manager).await?, Vec::<Measured>::new());
    println!("| {} | 0 | {:.1} MiB | | | | |", manager.name, site.usage()?.resident_mib);
    for &pods in sizes {
        let admin = site.admin.in_namespace(&format!("up-to-{pods}"));
        admin.create(Kind::Namespace, json!({"metadata": {"name": admin.namespace}})).await;
        fleet::create(&admin, pods - measured.last().map_or(0, |smaller| smaller.pods)).await?;
        site.rest().await?;
        let creator = site.usage()?;
        site.restart().await?;
        let heir = site.usage()?;

        let memory = [creator.resident_mib, creator.peak_mib, heir.resident_mib, heir.peak_mib];
        let memory = memory.map(|mib| format!("{mib:.1} MiB")).join(" | ");
        println!("| {} | {pods} | {memory} | {:.2} s |", manager.name, heir.cpu_seconds);
        measured.push(Measured {
            pods,
            after_creating: creator.resident_mib,
            after_restart: heir.resident_mib,
        });
    }
    Ok(measured)
}

impl Measured {
    pub fn compare(&self, theirs: &Self) {
        println!(
            "\nAt {} pods upstream held {:.1} times the memory after creating them, and {:.1} times after a restart.",
            self.pods,
            theirs.after_creating / self.after_creating,
            theirs.after_restart / self.after_restart
        );
    }
}

pub fn print_growth(measured: &[Measured]) {
    for (from, to) in measured.iter().zip(measured.iter().skip(1)) {
        let each = (to.after_restart - from.after_restart) * 1024.0 / (to.pods - from.pods) as f64;
        println!("\nFrom {} to {} pods, Windlass took {each:.2} KiB for each.", from.pods, to.pods);
    }
}
