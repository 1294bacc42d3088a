//! Killing a controller after each of its writes.

use std::{pin::pin, sync::Arc, time::Duration};

use parking_lot::Mutex;
use rustix::process::Signal;

use crate::{Controller, Fault, Proxy, Sandbox, Seen, admin::LONGER_PATIENCE};

/// One wait of a story may span the lives of a hundred controllers.
const PATIENCE: Duration = Duration::from_secs(480);

/// Plays `story` under a line of controllers, each killed as its write number `stride` takes effect. Returns the
/// last write of each.
///
/// Writes with which a controller only repeats how the last one began do not count, or a plan that starts over
/// could never get to its end. `recall` is how many earlier controllers are compared: more than one, if their
/// first writes undo each other, as reports of progress do.
pub(crate) async fn under_kills(
    sandbox: &Sandbox,
    stride: usize,
    recall: usize,
    start: impl AsyncFn(Proxy) -> Controller,
    story: impl Future<Output = ()>,
) -> Vec<String> {
    let mut story = pin!(LONGER_PATIENCE.scope(PATIENCE, story));
    let (mut lives, mut last_writes) = (Vec::new(), Vec::new());
    loop {
        let (proxy, life) = (sandbox.proxy().await, Arc::<Mutex<Vec<String>>>::default());
        proxy.inject(cut_after_new_writes(
            stride,
            lives.iter().rev().take(recall).cloned().collect(),
            life.clone(),
        ));
        let mut controller = start(proxy).await;
        tokio::select! {
            () = &mut story => return last_writes,
            () = controller.proxy.held(1) => controller.signal(Signal::KILL),
        }
        controller.exited().await;
        // Writes sent beside the last one must not land in the next controller's time.
        controller.proxy.drain().await;
        let life = life.lock().clone();
        last_writes.push(controller.proxy.writes().swap_remove(life.len() - 1));
        lives.push(life);
    }
}

/// A rule that notes in `life` the writes that it lets take effect.
fn cut_after_new_writes(
    mut left: usize,
    earlier: Vec<Vec<String>>,
    life: Arc<Mutex<Vec<String>>>,
) -> impl FnMut(&Seen) -> Fault + Send {
    move |seen| match seen.write {
        None => Fault::None,
        Some(_) if left == 0 => Fault::Refuse(503),
        Some(_) => {
            // A write that is made again differs in its times and versions.
            let body = String::from_utf8_lossy(&seen.body).replace(char::is_numeric, "");
            let mut life = life.lock();
            life.push(format!("{} {} {body}", seen.method, seen.path));
            left -= usize::from(!earlier.iter().any(|earlier| earlier.starts_with(&life)));
            if left == 0 { Fault::HoldReply } else { Fault::None }
        }
    }
}
