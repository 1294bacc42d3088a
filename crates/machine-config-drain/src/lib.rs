//! Cordons and drains nodes when their agent asks.
