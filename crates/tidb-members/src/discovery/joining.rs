//! Lets new members join one at a time.
//!
//! A joining PD adds itself to etcd and then starts. Another that tries meanwhile exits, and if it had got as far as adding itself,
//! it leaves behind a nameless member that stops every later join.

use std::time::{Duration, Instant};

use windlass_tidb_client::Member;

use super::caller::Caller;

/// How long a member that never shows up keeps the others waiting.
pub const LONGEST_TURN: Duration = Duration::from_secs(30);
/// etcd takes no new member until it has been connected to all the others for this long.
pub const SETTLING: Duration = Duration::from_secs(5);

/// The member that was last told to join, and when the next may be.
#[derive(Debug, Default)]
pub struct Turn(Option<(Caller, Instant)>);

impl Turn {
    /// Fails with the ordinal of the member whose turn it is.
    pub fn take(&mut self, caller: &Caller, members: &[Member], now: Instant) -> Result<(), u32> {
        let is_listed = |who: &Caller| members.iter().any(|member| who.is(member));
        match &mut self.0 {
            // It adds no member. PD itself will tell it that its data is missing.
            _ if is_listed(caller) => {}
            Some((holder, ends)) if now < *ends => {
                if is_listed(holder) {
                    *ends = (now + SETTLING).min(*ends);
                }
                if holder != caller {
                    return Err(holder.ordinal);
                }
            }
            turn => *turn = Some((caller.clone(), now + LONGEST_TURN)),
        }
        Ok(())
    }
}
