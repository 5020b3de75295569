//! Whose account it is, and which permissions and services it lacks.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;
use slipway_model::{AccountCheck, Error, ErrorCode, Owner, Result};

use super::{client::Project, login::Login, prices::COMPUTE_ENGINE};

/// Who needs them, and the verbs for each kind of resource. docs/clouds/gce.md lists the same.
const NEEDS: [(&str, &[(&str, &str)]); 3] = [
    (
        "Every cluster",
        &[
            ("compute.regions", "get list"),
            ("compute.machineTypes", "list"),
            ("compute.networks", "create delete get list updatePolicy"),
            ("compute.subnetworks", "create delete get list use useExternalIp"),
            ("compute.firewalls", "create delete get list update"),
            ("compute.instances", "create delete get list setLabels setMetadata setTags"),
            ("compute.disks", "create delete list setLabels"),
            ("compute.globalOperations", "get"),
            ("compute.regionOperations", "get"),
            ("compute.zoneOperations", "get"),
        ],
    ),
    (
        "A cluster with a balancer",
        &[
            ("compute.addresses", "create delete get list use"),
            ("compute.forwardingRules", "create delete get list"),
            ("compute.regionBackendServices", "create delete get list update use"),
            ("compute.regionHealthChecks", "create delete get list useReadOnly"),
            (
                "compute.networkEndpointGroups",
                "attachNetworkEndpoints create delete detachNetworkEndpoints get list use",
            ),
            ("compute.instances", "use"),
            ("compute.networks", "use"),
        ],
    ),
    (
        "A cluster with the cloud's controller",
        &[
            ("iam.serviceAccounts", "actAs create delete list"),
            ("resourcemanager.projects", "getIamPolicy setIamPolicy"),
            ("compute.instances", "setServiceAccount"),
            ("compute.healthChecks", "delete list"),
            ("compute.httpHealthChecks", "delete list"),
            ("compute.instanceGroups", "delete list"),
            ("compute.targetPools", "delete list"),
        ],
    ),
];

fn permissions(needs: &[(&str, &str)]) -> Vec<String> {
    needs.iter().flat_map(|(kind, verbs)| verbs.split(' ').map(move |verb| format!("{kind}.{verb}"))).collect()
}

/// A refusal is a finding; any other error ends the check.
fn finding<T>(tried: Result<T>) -> Result<Result<T>> {
    match tried {
        Err(error) if !matches!(error.code, ErrorCode::Forbidden | ErrorCode::NotFound) => Err(error),
        tried => Ok(tried),
    }
}

impl Project {
    pub async fn checked(&self) -> Result<AccountCheck> {
        let (mut missing, mut untried) = (Vec::new(), Vec::new());
        // A permission is held even while its service is off, so each service is called once.
        let mut regions = self.url("regions");
        regions.set_query(Some("maxResults=1"));
        for (doing, url, remedy) in [
            ("list regions", regions, "Check the project's id, and enable compute.googleapis.com in it."),
            ("list prices", self.skus_url(COMPUTE_ENGINE, "1"), "Enable cloudbilling.googleapis.com to see prices."),
        ] {
            let refused = finding(self.api.get::<IgnoredAny>(doing, url).await)?.err();
            missing.extend(refused.map(|error| error.remedy(remedy)));
        }
        match finding(self.lacking().await)? {
            Ok(lacking) => missing.extend(lacking),
            Err(error) => {
                missing.push(error.remedy("Enable cloudresourcemanager.googleapis.com to have permissions checked."));
                untried.push("Permissions".into());
            }
        }
        untried.push("Quotas, the organisation's policies, and whether iam.googleapis.com is enabled".into());
        let who = match &self.api.dialect.login {
            Login::ServiceAccount { email, .. } => email,
            Login::User { .. } => "A gcloud user",
        };
        let owner = Owner { id: Some(self.id.clone()), title: format!("{who} in the project {}", self.id) };
        Ok(AccountCheck { owner, missing, untried })
    }

    async fn lacking(&self) -> Result<Vec<Error>> {
        #[derive(Deserialize)]
        struct Held {
            #[serde(default)]
            permissions: Vec<String>,
        }
        let mut lacking = Vec::new();
        for (who, needs) in NEEDS {
            let mut wanted = permissions(needs);
            let body = json!({"permissions": wanted});
            let held: Held = self.manage("test permissions", "testIamPermissions", &body).await?;
            wanted.retain(|permission| !held.permissions.contains(permission));
            if !wanted.is_empty() {
                let error = Error::new(ErrorCode::Forbidden, format!("{who} needs {}.", wanted.join(", ")));
                lacking.push(error.remedy(format!("Grant a role that has them in the project {}.", self.id)));
            }
        }
        Ok(lacking)
    }
}
