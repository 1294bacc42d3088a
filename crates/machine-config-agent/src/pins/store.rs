//! Where pins are kept: in containerd's labels, or in a drop-in of CRI-O's.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::cri::Socket;
use crate::error::{Error, IoContext, Result};
use crate::host::{Attributes, Host};

const PINNED: &str = "io.cri-containerd.pinned";
/// Beside that one, on an image that we pinned. We lift no other pin, such as that of the sandbox image.
const OURS: &str = "windlass.dev/pinned";
/// Upstream's daemon keeps the same file.
pub const CRIO_DROP_IN: &str = "/etc/crio/crio.conf.d/50-pinned-images";

pub struct Store {
    pub socket: Socket,
    pub host: Arc<Host>,
    is_crio: bool,
}

/// Names by digest.
#[derive(Debug, Default)]
pub struct Inventory {
    pub present: BTreeSet<String>,
    pub pinned: BTreeSet<String>,
    pub pinned_by_us: BTreeSet<String>,
}

impl Store {
    /// `socket` is the host's path, in place of the runtime's usual one.
    pub fn of(runtime: &str, host: Arc<Host>, root_mount: &Path, socket: Option<&str>) -> Result<Self> {
        let usual = match runtime {
            "containerd" => "/run/containerd/containerd.sock",
            "cri-o" => "/run/crio/crio.sock",
            other => {
                return Err(Error::Refused(format!(
                    "images are pinned in containerd and CRI-O, and not in {other:?}"
                )));
            }
        };
        let socket = Socket(root_mount.join(socket.unwrap_or(usual).trim_start_matches('/')));
        Ok(Self { socket, host, is_crio: runtime == "cri-o" })
    }

    pub async fn inventory(&self) -> Result<Inventory> {
        let present = self.socket.images().await?;
        if self.is_crio {
            let pinned = crio_pins(&self.host)?;
            return Ok(Inventory { present, pinned_by_us: pinned.clone(), pinned });
        }
        let records = self.socket.records().await?;
        let with = |label| {
            records.iter().filter(|it| it.labels.contains_key(label)).map(|it| it.name.clone()).collect()
        };
        Ok(Inventory { present, pinned: with(PINNED), pinned_by_us: with(OURS) })
    }

    /// Makes these the images that we have pinned.
    pub async fn pin(&self, images: &BTreeSet<String>) -> Result<()> {
        if self.is_crio {
            let (host, images) = (self.host.clone(), images.clone());
            return crate::blocking(move || set_crio_pins(&host, &images)).await;
        }
        for record in self.socket.records().await? {
            let has = |label| record.labels.contains_key(label);
            match images.contains(&record.name) {
                true if !has(PINNED) => {
                    self.socket.label(record, &[(PINNED, "pinned"), (OURS, "true")]).await?
                }
                false if has(OURS) => self.socket.label(record, &[(PINNED, ""), (OURS, "")]).await?,
                _ => {}
            }
        }
        Ok(())
    }

    /// On the fullest of the file systems that hold images.
    pub async fn free_bytes(&self) -> Result<u64> {
        let mut least = u64::MAX;
        for folder in self.socket.image_folders().await? {
            // The snapshotter's folder is made with the first image.
            let open = Path::new(&folder).ancestors().find_map(|it| self.host.open_folder(it).transpose());
            let Some(open) = open.transpose()? else { continue };
            let space = rustix::fs::fstatvfs(open).doing("measure", Path::new(&folder))?;
            least = least.min(space.f_bavail.saturating_mul(space.f_frsize));
        }
        Ok(least)
    }
}

pub fn crio_pins(host: &Host) -> Result<BTreeSet<String>> {
    let config: toml::Table =
        toml::from_slice(&host.read(CRIO_DROP_IN)?.unwrap_or_default()).unwrap_or_default();
    let listed = config.get("crio").and_then(|crio| crio.get("image")?.get("pinned_images")?.as_array());
    Ok(listed.into_iter().flatten().filter_map(|image| Some(image.as_str()?.to_owned())).collect())
}

/// The file is the record, so it goes back to what CRI-O has if that does not take it.
pub fn set_crio_pins(host: &Host, images: &BTreeSet<String>) -> Result<()> {
    let write = |images: &BTreeSet<String>| match images.is_empty() {
        true => host.remove(CRIO_DROP_IN),
        false => {
            // A list of strings reads the same in JSON and in TOML.
            let text = format!("[crio.image]\npinned_images = {}\n", json!(images));
            host.make_place(CRIO_DROP_IN)?.put_bytes(text.as_bytes(), Attributes::root(0o644))
        }
    };
    let before = crio_pins(host)?;
    write(images)?;
    host.run(&["systemctl", "reload", "crio.service"])
        .map(drop)
        .or_else(|error| write(&before).and(Err(error)))
}
