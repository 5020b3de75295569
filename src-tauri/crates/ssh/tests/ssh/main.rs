//! Tests of the SSH layer.
use slipway_ssh as _;
