//! What the images controller and the agent say to each other about PinnedImageSets, in two annotations of a Node.

use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};

/// A Node's `metadata.annotations`, as a view.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct Pins {
    #[serde(rename = "windlass.dev/desired-pins", deserialize_with = "list")]
    pub desired: Vec<SetVersion>,
    #[serde(rename = "windlass.dev/current-pins", deserialize_with = "list")]
    pub current: Vec<SetProgress>,
}

impl Pins {
    /// What the agent says of some generation of this set.
    pub fn progress(&self, set: &SetVersion) -> Option<&SetProgress> {
        self.current.iter().find(|it| it.set.uid == set.uid)
    }
}

/// One generation of one incarnation of a set.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SetVersion {
    pub name: String,
    pub uid: String,
    pub generation: i32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SetProgress {
    /// What the agent is working on.
    #[serde(flatten)]
    pub set: SetVersion,
    /// The last generation whose images were all pinned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pinned: Option<i32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl SetProgress {
    pub fn has(&self, wanted: &SetVersion) -> bool {
        self.set == *wanted && self.pinned == Some(wanted.generation) && self.error.is_none()
    }
}

/// An annotation that holds a list as JSON. One that is absent or damaged is empty, and its writer mends it.
fn list<'de, D: Deserializer<'de>, T: DeserializeOwned>(annotation: D) -> Result<Vec<T>, D::Error> {
    Ok(serde_json::from_str(&String::deserialize(annotation)?).unwrap_or_default())
}

/// The annotation's value. An empty list has none.
pub fn text(list: &[impl Serialize]) -> Option<String> {
    (!list.is_empty()).then(|| serde_json::json!(list).to_string())
}
