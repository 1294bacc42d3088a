//! The fields of a MachineConfig that choose the operating system itself.

use std::collections::BTreeSet;

use serde::Serialize;
use windlass_api::machine_config::MachineConfigSpec;

use crate::error::{Error, Field, abridged};

const EXTENSIONS: [&str; 8] = [
    "ipsec",
    "kerberos",
    "kernel-devel",
    "sandboxed-containers",
    "sysstat",
    "two-node-ha",
    "usbguard",
    "wasm",
];

/// The image, kernel and components of a node's OS. The default leaves all of them alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Os {
    pub image_url: String,
    pub extensions_image: String,
    /// `None` is the default kernel.
    pub kernel_type: Option<String>,
    pub extensions: BTreeSet<String>,
    pub fips: bool,
}

impl Os {
    /// Reads and checks the OS fields of one spec, merged or not.
    pub fn from_spec(spec: &MachineConfigSpec) -> Result<Self, Error> {
        let kernel_type = match spec.kernel_type.as_str() {
            "" | "default" => None,
            "realtime" | "64k-pages" => Some(spec.kernel_type.clone()),
            other => {
                let cause = format!("\"{}\" is not default, realtime or 64k-pages", abridged(other));
                return Err(Field::spec("kernelType").invalid(cause));
            }
        };
        for name in &spec.extensions {
            let field = Field::spec("extensions").key(name);
            if !EXTENSIONS.contains(&name.as_str()) {
                return Err(field.invalid(format!("is not one of {}", EXTENSIONS.join(", "))));
            }
            if let Some(kernel) = kernel_type.as_ref().filter(|_| name == "kernel-devel") {
                return Err(field.invalid(format!("is for the default kernel, but kernelType is {kernel}")));
            }
        }
        Ok(Self {
            image_url: spec.os_image_url.clone(),
            extensions_image: spec.base_os_extensions_container_image.clone(),
            kernel_type,
            extensions: spec.extensions.iter().cloned().collect(),
            fips: spec.fips,
        })
    }

    /// Refuses any field that is set: a host that is not built from an OS image can honour none of them.
    pub fn check_plain_host(&self) -> Result<(), Error> {
        let fields = [
            ("osImageURL", !self.image_url.is_empty()),
            ("baseOSExtensionsContainerImage", !self.extensions_image.is_empty()),
            ("kernelType", self.kernel_type.is_some()),
            ("extensions", !self.extensions.is_empty()),
            ("fips", self.fips),
        ];
        match fields.into_iter().find(|(_, set)| *set) {
            Some((name, _)) => {
                Err(Field::spec(name).unsupported("needs an image-based OS, which this node does not run"))
            }
            None => Ok(()),
        }
    }
}
