//! TiCDC's API, for a cluster with one changefeed.

use serde_json::{Value, json};

use super::{Answer, Call, Reply};
use crate::Cluster;
use crate::captures::Capture;

const CHANGEFEED: &str = "everything";

impl Cluster {
    pub(super) fn answer_ticdc(&mut self, pod: &str, call: &Call) -> Answer {
        let launch = &self.servers[pod].launch;
        let captures = &self.captures;
        let this =
            captures.0.iter().find(|capture| capture.host == launch.host).ok_or_else(Reply::no_route)?;
        let describe = |Capture { id, host, .. }: &Capture| {
            let address = format!("{host}:8301");
            json!({"id": id, "is_owner": captures.is_owner(id), "address": address})
        };
        let processor = |capture: &Capture| {
            let id = &capture.id;
            json!({"namespace": "default", "changefeed_id": CHANGEFEED, "capture_id": id})
        };
        let body = match (call.method, call.path) {
            ("GET", ["status"] | ["api", "v1", "status"]) => {
                json!({"id": this.id, "version": launch.version, "is_owner": captures.is_owner(&this.id)})
            }
            ("GET", ["api", "v1", "health"]) => return Ok(Reply::text(200, "")),
            ("GET", ["api", "v1", "captures"]) => captures.0.iter().map(describe).collect(),
            ("GET", ["api", "v1", "processors"]) => captures.0.iter().map(processor).collect(),
            ("GET", ["api", "v1", "processors", CHANGEFEED, id]) => {
                let capture =
                    captures.0.iter().find(|capture| capture.id == *id).ok_or_else(no_such_capture)?;
                json!({"table_ids": (0..capture.tables).collect::<Value>()})
            }
            // Any capture passes this on to the owner.
            ("POST", ["api", "v1", "owner", "resign"]) => {
                self.captures.0.rotate_left(1);
                return Ok(Reply::text(202, ""));
            }
            ("PUT", ["api", "v1", "captures", "drain"]) => return self.drain(&call.json()?),
            _ => return Err(Reply::no_route()),
        };
        Ok(Reply::json(200, body))
    }

    fn drain(&mut self, input: &Value) -> Answer {
        let index = self.captures.0.iter().position(|capture| input["capture_id"] == capture.id);
        match index.ok_or_else(no_such_capture)? {
            0 => Err(refuse("ErrSchedulerRequestFailed", "cannot drain the owner")),
            index => {
                let capture = &mut self.captures.0[index];
                capture.draining = true;
                Ok(Reply::json(202, json!({"current_table_count": capture.tables})))
            }
        }
    }
}

fn no_such_capture() -> Reply {
    refuse("ErrCaptureNotExist", "capture not exists")
}

fn refuse(code: &str, text: &str) -> Reply {
    Reply::json(400, json!({"error_msg": format!("[CDC:{code}]{text}"), "error_code": format!("CDC:{code}")}))
}
