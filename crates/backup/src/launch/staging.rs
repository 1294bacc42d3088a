//! The volume for dumpling's or lightning's files. All resources with one SQL endpoint share it.

use k8s_openapi::{
    api::core::v1::{PersistentVolumeClaim, PersistentVolumeClaimSpec, VolumeResourceRequirements},
    apimachinery::pkg::api::resource::Quantity,
};
use kube::core::ObjectMeta;
use windlass_runtime::quantity::bytes_of;

use super::{Obstacle, Owner, Supplies, Task};

pub fn claim_name(owner: Owner) -> Option<String> {
    let sql = owner.staging().and(owner.sql())?;
    let port = sql.port.filter(|port| *port != 0).unwrap_or(4000);
    Some(format!("{}-pvc-{}", owner.word(), short_hash(&format!("{}_{port}", sql.host))))
}

/// FNV-1 in decimal, each digit then mapped into the alphabet of Kubernetes' generated names.
fn short_hash(text: &str) -> String {
    const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
    let hash =
        text.bytes().fold(0x811c_9dc5_u32, |hash, byte| hash.wrapping_mul(0x0100_0193) ^ u32::from(byte));
    hash.to_string().bytes().map(|digit| char::from(ALPHABET[usize::from(digit) % ALPHABET.len()])).collect()
}

/// The claim to create, if one is needed and none exists.
pub fn claim(
    owner: Owner,
    task: Task,
    supplies: &Supplies,
) -> Result<Option<PersistentVolumeClaim>, Obstacle> {
    let Some((wanted, name)) = owner.staging().zip(claim_name(owner)).filter(|_| task == Task::Main) else {
        return Ok(None);
    };
    let size = Quantity(wanted.storage_size.clone());
    match &supplies.claim {
        Some(held) if bytes_of(held) < bytes_of(&size) => {
            let why = format!(
                "claim {name} has {}, and storageSize asks for {}; enlarge or delete it",
                held.0, size.0
            );
            return Err(Obstacle::new("PVCStorageSizeTooSmall", why));
        }
        Some(_) => return Ok(None),
        None => {}
    }
    let metadata = ObjectMeta {
        name: Some(name),
        namespace: Some(owner.namespace().into()),
        labels: Some(owner.labels()),
        ..Default::default()
    };
    let spec = PersistentVolumeClaimSpec {
        access_modes: Some(vec!["ReadWriteOnce".into()]),
        resources: Some(VolumeResourceRequirements {
            requests: Some([("storage".into(), size)].into()),
            limits: None,
        }),
        storage_class_name: wanted.storage_class_name.clone(),
        volume_attributes_class_name: wanted.volume_attributes_class_name.clone(),
        ..Default::default()
    };
    Ok(Some(PersistentVolumeClaim { metadata, spec: Some(spec), status: None }))
}
