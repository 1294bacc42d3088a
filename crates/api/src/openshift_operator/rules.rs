//! The validation rules that the API server enforces on a MachineConfiguration.

use kube::core::Rule;
use schemars::Schema;
use serde_json::Value;

/// `field` must be present exactly when `tag` is `value`.
pub fn only_with(field: &str, tag: &str, value: &str) -> Rule {
    Rule::new(format!("has(self.{field}) == (self.{tag} == '{value}')"))
        .message(format!("set {field} when {tag} is {value}, and only then").as_str())
}

pub fn action() -> [Rule; 2] {
    [only_with("reload", "type", "Reload"), only_with("restart", "type", "Restart")]
}

pub fn action_list() -> [Rule; 1] {
    [Rule::new("size(self) == 1 || self.all(action, action.type != 'Reboot' && action.type != 'None')")
        .message("Reboot and None cannot be combined with other actions")]
}

pub fn unit_name() -> [Rule; 2] {
    let suffixes = "service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope";
    [
        Rule::new(format!("self.matches('[.]({suffixes})$')"))
            .message("must end in a unit type, such as .service"),
        Rule::new(r"self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')")
            .message(r"may hold only letters, digits and : . _ @ \ -"),
    ]
}

/// The policy in status also holds the defaults: more entries, and one more type of action.
pub fn make_room_for_defaults(policy: &mut Schema) {
    for list in ["files", "units"] {
        if let Some(limit) = policy.pointer_mut(&format!("/properties/{list}/maxItems")) {
            *limit = 100.into();
        }
    }
    for entry in ["files/items", "units/items", "sshkey"] {
        let types = format!("/properties/{entry}/properties/actions/items/properties/type/enum");
        if let Some(Value::Array(types)) = policy.pointer_mut(&types) {
            types.push("Special".into());
        }
    }
}
