//! Updating a pod's containers and metadata without replacing the pod.
//!
//! All progress is in the pod's annotations, in upstream's form, so either controller can finish what the other began.

mod change;
mod changes;
mod completion;
mod record;
mod steps;

pub use change::{Change, Obstacle, Rules};
pub use changes::Changes;
pub use completion::{Cause, is_complete, note_replacements, unreplaced};
pub use record::{ImageId, Record};
pub use steps::{Resize, Writes, begin, resume};
