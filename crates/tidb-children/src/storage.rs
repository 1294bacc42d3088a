//! Claim templates, and where their volumes are mounted.

use k8s_openapi::api::core::v1::{
    PersistentVolumeClaim, PersistentVolumeClaimSpec, VolumeMount, VolumeResourceRequirements,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::component::Declared;
use crate::invalid::require;
use crate::pod::mount;
use windlass_runtime::quantity::bytes_of;

use crate::{Invalid, given};

/// The classes of a claim. An empty storage class is not a missing one: it asks for a volume of no class.
#[derive(Clone, Copy)]
pub(crate) struct Classes<'a> {
    storage: Option<&'a str>,
    attributes: Option<&'a str>,
}

impl<'a> Classes<'a> {
    pub fn new(storage: &'a Option<String>, attributes: &'a Option<String>) -> Self {
        Self { storage: storage.as_deref(), attributes: attributes.as_deref() }
    }
}

pub(crate) struct Claim<'a> {
    name: String,
    size: Quantity,
    classes: Classes<'a>,
}

impl<'a> Claim<'a> {
    pub fn new(
        name: String,
        size: Option<&Quantity>,
        field: &str,
        classes: Classes<'a>,
    ) -> Result<Self, Invalid> {
        let size = size.ok_or_else(|| Invalid::new(field, "is required"))?;
        let is_size = bytes_of(size).is_some_and(|bytes| bytes > 0);
        require(is_size, field, format_args!("{:?} is not a size such as 100Gi", size.0))?;
        Ok(Self { name, size: size.clone(), classes })
    }

    /// The server's own data, sized by `requests.storage`.
    pub fn data(name: &str, declared: &Declared, classes: Classes<'a>) -> Result<Self, Invalid> {
        Self::new(name.into(), declared.common.requests.get("storage"), "requests.storage", classes)
    }

    pub fn of_storage_volumes(declared: &Declared<'a>, defaults: Classes<'a>) -> Result<Vec<Self>, Invalid> {
        let claims = declared.storage_volumes.iter().enumerate().map(|(index, volume)| {
            let classes = Classes {
                storage: given(&volume.storage_class_name).or(defaults.storage),
                attributes: given(&volume.volume_attributes_class_name).or(defaults.attributes),
            };
            let size = Quantity(volume.storage_size.clone());
            Self::new(volume_name(declared, &volume.name), Some(&size), "storageSize", classes)
                .map_err(|invalid| invalid.under(|field| format!("storageVolumes[{index}].{field}")))
        });
        claims.collect()
    }

    pub fn template(&self) -> PersistentVolumeClaim {
        let requests = Some([("storage".into(), self.size.clone())].into());
        PersistentVolumeClaim {
            metadata: ObjectMeta { name: Some(self.name.clone()), ..Default::default() },
            spec: Some(PersistentVolumeClaimSpec {
                access_modes: Some(vec!["ReadWriteOnce".into()]),
                resources: Some(VolumeResourceRequirements { requests, limits: None }),
                storage_class_name: self.classes.storage.map(Into::into),
                volume_attributes_class_name: self.classes.attributes.map(Into::into),
                ..Default::default()
            }),
            status: None,
        }
    }
}

pub(crate) fn volume_name(declared: &Declared, name: &str) -> String {
    format!("{}-{name}", declared.component.name())
}

/// A storage volume without a path is for `additionalVolumeMounts` or a sidecar to mount.
pub(crate) fn storage_mounts(declared: &Declared) -> Vec<VolumeMount> {
    let volumes = declared.storage_volumes.iter();
    volumes
        .filter_map(|volume| Some(mount(&volume_name(declared, &volume.name), given(&volume.mount_path)?)))
        .collect()
}

/// The mount of the storage volume or additional volume that `field` names for a log.
pub(crate) fn log_mount(declared: &Declared, field: &str, name: &str) -> Result<VolumeMount, Invalid> {
    let claimed =
        storage_mounts(declared).into_iter().find(|mount| mount.name == volume_name(declared, name));
    let additional =
        || declared.common.additional_volume_mounts.iter().find(|mount| mount.name == name).cloned();
    claimed.or_else(additional).ok_or_else(|| {
        Invalid::new(
            field,
            format_args!("{name:?} is mounted by neither storageVolumes nor additionalVolumeMounts"),
        )
    })
}

/// Joins paths, without the empty and `.` steps that either may have.
pub(crate) fn path_in(folder: &str, rest: &str) -> String {
    let steps = folder.split('/').chain(rest.split('/')).filter(|step| !matches!(*step, "" | "."));
    steps.flat_map(|step| ["/", step]).collect()
}

pub(crate) fn data_folder(volume: &str, sub_dir: &Option<String>) -> Result<String, Invalid> {
    let sub_dir = sub_dir.as_deref().unwrap_or_default();
    let stays_inside = !sub_dir.starts_with('/') && sub_dir.split('/').all(|step| step != "..");
    require(stays_inside && !sub_dir.contains('\0'), "dataSubDir", "must be a relative path without \"..\"")?;
    Ok(path_in(volume, sub_dir))
}

/// What a store is told that it may use. `0` is the whole disk, and the units are binary to it.
pub(crate) fn capacity(declared: &Declared) -> String {
    match declared.common.limits.get("storage").and_then(bytes_of) {
        None => "0".into(),
        Some(bytes) if bytes % (1 << 30) == 0 => format!("{}GB", bytes >> 30),
        Some(bytes) => format!("{}MB", bytes >> 20),
    }
}
