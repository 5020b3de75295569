mod choices;
mod groups;
mod profiles;

use slipway_model::{Profile, Result};

/// `pool` is more keys of its one pool, and `top` more of its own.
fn profile(top: &str, pool: &str) -> Result<Profile> {
    let pool = format!("{{name: work, role: worker, account: a, region: r, size: m5.large, {pool}}}");
    Profile::parse(&format!("name: demo\nbackend: eks\n{top}\npools:\n  - {pool}\n"))
}
