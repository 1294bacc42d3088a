//! What the backup controller and the program in its Jobs agree on. Both write the same status, and
//! upstream's may have written it before them, so its meaning is defined once, here. Nothing here does I/O.

mod cleaning;
pub mod keys;
mod log;
mod place;
pub mod pod;
mod stage;
mod tso;

pub use cleaning::{CleanPolicy, Untouchable, own_data};
pub use log::{LogCommand, LogStatus};
pub use place::{BadPlace, Place, Provider};
pub use stage::{Mode, Outcome, Phase, Report, Stages, in_seconds};
pub use tso::{BadTime, Tso};
