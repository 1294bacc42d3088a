//! Why a resource cannot be turned into objects.

use crate::component::Component;

/// Enough for a screenful of faults, and far below what a status may hold.
const MAX_MESSAGE_BYTES: usize = 2000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    pub stage: Stage,
    /// Starts with the key at fault, if there is one.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Version,
    Charts,
    Profile,
    Validation,
    Helm(Component),
    Settings(Component),
    Overlay(Component),
}

impl Stage {
    pub fn problem(self, message: impl Into<String>) -> Problem {
        Problem { stage: self, message: shorten(message.into()) }
    }

    /// Whether the cause can go away with no edit of the resource.
    pub fn may_pass(self) -> bool {
        matches!(self, Self::Charts | Self::Profile | Self::Helm(_))
    }

    pub fn component(self) -> Option<Component> {
        match self {
            Self::Helm(component) | Self::Settings(component) | Self::Overlay(component) => Some(component),
            Self::Version | Self::Charts | Self::Profile | Self::Validation => None,
        }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Version | Self::Charts => "ChartsUnavailable",
            Self::Helm(_) => "RenderFailed",
            Self::Profile | Self::Validation | Self::Settings(_) | Self::Overlay(_) => "InvalidSpec",
        }
    }
}

pub(crate) fn shorten(mut message: String) -> String {
    if message.len() > MAX_MESSAGE_BYTES {
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
        message.push('…');
    }
    message
}

/// The first few, and how many more there are.
pub(crate) fn some_of(items: impl IntoIterator<Item: ToString>) -> String {
    const SHOWN: usize = 5;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
