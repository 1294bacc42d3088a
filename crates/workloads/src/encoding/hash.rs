//! The hashes that name revisions and tell versions of sidecars apart.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::form::{Field, Shape};
use super::shapes::CONTAINER;
use super::{go_form, json};

/// It has no vowels, so that generated names spell no words.
pub const SAFE_ALPHABET: &[u8; 27] = b"bcdfghjklmnpqrstvwxz2456789";

const FNV_OFFSET: u32 = 2_166_136_261;
const FNV_PRIME: u32 = 16_777_619;

pub fn safe_encode(text: &str) -> String {
    text.bytes().map(|byte| char::from(SAFE_ALPHABET[usize::from(byte) % SAFE_ALPHABET.len()])).collect()
}

/// The end of a revision's name: FNV-1 (not 1a) of its data and the collision count.
pub fn revision_hash(data: &str, collisions: i32) -> String {
    let step = |hash: u32, byte: u8| hash.wrapping_mul(FNV_PRIME) ^ u32::from(byte);
    safe_encode(&data.bytes().chain(collisions.to_string().bytes()).fold(FNV_OFFSET, step).to_string())
}

/// The hashes of a defaulted SidecarSet's spec, with and without its images.
pub fn sidecar_hashes(spec: &Value) -> (String, String) {
    let mut hashed = json!({ "containers": spec["containers"] });
    let mut init_containers = spec["initContainers"].as_array().into_iter().flatten();
    if init_containers.any(|container| container["restartPolicy"] == "Always") {
        hashed["initContainers"] = spec["initContainers"].clone();
    }
    let mut hashed = go_form(hashed);
    let with_images = digest(&hashed);
    let lists = hashed
        .as_object_mut()
        .into_iter()
        .flat_map(|lists| lists.values_mut())
        .filter_map(Value::as_array_mut);
    for container in lists.flatten().filter_map(Value::as_object_mut) {
        container.remove("image");
    }
    (with_images, digest(&hashed))
}

fn digest(sidecars: &Value) -> String {
    const SIDECARS: Shape =
        &[("containers", Field::List(CONTAINER)), ("initContainers", Field::List(CONTAINER))];
    safe_encode(&hex::encode(Sha256::digest(json::in_order(sidecars, SIDECARS))))
}
