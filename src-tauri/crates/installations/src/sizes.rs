//! The operator's sizes. It erases `size` from a resource and lets it override a count of zero, so Slipway sends figures.

use serde_json::{Value, json};
use slipway_model::{Error, Resources, Result, suggest};

use crate::{InstallationOffer, InstallationSettings, InstallationSize};

#[derive(Clone, Copy)]
pub(crate) struct Size {
    name: &'static str,
    pub pods: u32,
    /// Each pod's: thousandths of a core, and MiB.
    requests: (u64, u64),
    limits: (u64, u64),
}

const SIZES: [Size; 9] = [
    Size { name: "100users", pods: 1, requests: (100, 256), limits: (2000, 4096) },
    Size { name: "1000users", pods: 2, requests: (150, 256), limits: (2000, 4096) },
    Size { name: "5000users", pods: 2, requests: (500, 500), limits: (4000, 8192) },
    Size { name: "10000users", pods: 2, requests: (500, 500), limits: (4000, 8192) },
    Size { name: "25000users", pods: 2, requests: (1000, 4096), limits: (4000, 16384) },
    Size { name: "miniSingleton", pods: 1, requests: (10, 150), limits: (2000, 4096) },
    Size { name: "miniHA", pods: 2, requests: (10, 150), limits: (2000, 4096) },
    Size { name: "cloud10users", pods: 2, requests: (10, 150), limits: (2000, 4096) },
    Size { name: "cloud100users", pods: 2, requests: (50, 256), limits: (2000, 4096) },
];

impl Size {
    pub fn named(name: &str) -> Result<Self> {
        SIZES.into_iter().find(|size| size.name == name).ok_or_else(|| {
            Error::bad_input(format!("There is no size `{name}`."))
                .about("size")
                .remedy(suggest(name, &SIZES.map(|size| size.name)))
        })
    }

    pub fn resources(self) -> Value {
        json!({"requests": quantities(self.requests), "limits": quantities(self.limits)})
    }

    pub fn total(self) -> Resources {
        let (pods, (millis, mebibytes)) = (u64::from(self.pods), self.requests);
        Resources { cpu_millis: pods * millis, memory_bytes: (pods * mebibytes) << 20, pods: self.pods }
    }
}

/// In the form that the operator writes back, which would otherwise look like drift.
fn quantities((millis, mebibytes): (u64, u64)) -> Value {
    let cpu = if millis % 1000 == 0 { (millis / 1000).to_string() } else { format!("{millis}m") };
    let memory = if mebibytes % 1024 == 0 { format!("{}Gi", mebibytes / 1024) } else { format!("{mebibytes}Mi") };
    json!({"cpu": cpu, "memory": memory})
}

pub fn offer() -> InstallationOffer {
    let sizes = SIZES.map(|size| InstallationSize { name: size.name.into(), requests: size.total() });
    InstallationOffer { defaults: InstallationSettings::default(), sizes: sizes.into() }
}
