//! What the machine config controllers and agent agree on.
