//! Whose account it is and what it lacks, from its permissions and its subscription's resource providers.

use serde::Deserialize;
use slipway_model::{AccountCheck, Error, ErrorCode, Owner, Result};

use super::arm::{AUTHORIZATION, Arm, RESOURCES, SUBSCRIPTIONS, Subscription};

/// Types of resources, each with what Slipway does to them. docs/clouds/azure.md has the same as a role.
type Actions = &'static [(&'static str, &'static [&'static str])];

const OWN: &[&str] = &["read", "write", "delete"];
const OWN_AND_JOIN: &[&str] = &["read", "write", "delete", "join/action"];

const NEEDED: Actions = &[
    ("Microsoft.Resources/subscriptions", &["read", "locations/read", "providers/read", "resources/read"]),
    ("Microsoft.Resources/subscriptions", &["operationresults/read"]),
    ("Microsoft.Resources/subscriptions/resourceGroups", &["read", "write", "delete", "resources/read"]),
    ("Microsoft.Resources/tags", &["write"]),
    ("Microsoft.Compute/skus", &["read"]),
    ("Microsoft.Compute/locations", &["operations/read", "diskOperations/read"]),
    ("Microsoft.Compute/locations/publishers/artifacttypes/offers/skus/versions", &["read"]),
    ("Microsoft.Compute/virtualMachines", &["read", "write", "delete", "instanceView/read"]),
    ("Microsoft.Compute/disks", OWN),
    ("Microsoft.Network/locations", &["operations/read", "operationResults/read"]),
    (
        "Microsoft.Network/virtualNetworks",
        &["read", "write", "delete", "subnets/join/action", "joinLoadBalancer/action"],
    ),
    ("Microsoft.Network/applicationSecurityGroups", OWN),
    ("Microsoft.Network/applicationSecurityGroups", &["joinIpConfiguration/action", "joinNetworkSecurityRule/action"]),
    ("Microsoft.Network/networkSecurityGroups", OWN_AND_JOIN),
    ("Microsoft.Network/publicIPAddresses", OWN_AND_JOIN),
    ("Microsoft.Network/networkInterfaces", OWN_AND_JOIN),
    ("Microsoft.Network/loadBalancers", &["read", "write", "delete", "backendAddressPools/write"]),
];

const FOR_THE_CONTROLLER: Actions = &[
    ("Microsoft.ManagedIdentity/userAssignedIdentities", &["read", "write", "delete", "assign/action"]),
    ("Microsoft.Authorization/roleAssignments", OWN),
];

pub async fn check(arm: &Arm) -> Result<AccountCheck> {
    let principal = arm.principal();
    let mut check = AccountCheck {
        owner: Owner { id: None, title: format!("Application {} of tenant {}", principal.client, principal.tenant) },
        missing: Vec::new(),
        untried: vec!["Quotas, and what Azure Policy or a lock forbids.".into()],
    };
    let Some(id) = unless_refused(arm.subscription().await, &mut check)? else { return Ok(check) };
    check.owner.id = Some(id.into());
    let subscription = arm.api.get("read the subscription", arm.in_subscription(&[], SUBSCRIPTIONS).await?).await;
    let Some(Subscription { display_name, state, .. }) = unless_refused(subscription, &mut check)? else {
        return Ok(check);
    };
    check.owner.title = format!("Application {} in the subscription {display_name}", principal.client);
    if !matches!(&*state, "Enabled" | "PastDue") {
        let error = Error::new(ErrorCode::Forbidden, format!("The subscription's state is {state}."));
        check.missing.push(error.remedy("Reactivate it in the Azure portal."));
    }
    let (needed, for_the_controller) = (["Microsoft.Compute", "Microsoft.Network"], "Microsoft.ManagedIdentity");
    for namespace in needed.into_iter().chain([for_the_controller]) {
        if unless_refused(is_registered(arm, namespace).await, &mut check)? == Some(false) {
            let error =
                Error::new(ErrorCode::Forbidden, format!("The subscription is not registered for {namespace}."))
                    .remedy(format!("Run `az provider register --namespace {namespace}`."));
            note(&mut check, error, namespace == for_the_controller);
        }
    }
    let url = arm.in_subscription(&["providers", "Microsoft.Authorization", "permissions"], AUTHORIZATION).await?;
    match arm.list::<Permission>("list the service principal's permissions", url).await {
        Ok(granted) => {
            for (actions, is_for_the_controller) in [(NEEDED, false), (FOR_THE_CONTROLLER, true)] {
                if let Some(error) = lacking(actions, &granted) {
                    note(&mut check, error, is_for_the_controller);
                }
            }
        }
        Err(error) if error.code == ErrorCode::Forbidden => check.untried.push(format!("Permissions. {}", error.cause)),
        Err(error) => return Err(error),
    }
    Ok(check)
}

fn unless_refused<T>(result: Result<T>, check: &mut AccountCheck) -> Result<Option<T>> {
    match result {
        Err(error) if error.code == ErrorCode::Forbidden => check.missing.push(error),
        Err(error) if error.code == ErrorCode::NotFound => {
            check
                .missing
                .push(error.remedy("Check the subscription's ID, and that the service principal has a role on it."));
        }
        result => return result.map(Some),
    }
    Ok(None)
}

/// An account that cannot serve the controller is still whole for every other cluster.
fn note(check: &mut AccountCheck, error: Error, is_for_the_controller: bool) {
    if is_for_the_controller {
        check.untried.push(format!("Clusters with the cloud controller will be refused. {error}"));
    } else {
        check.missing.push(error);
    }
}

async fn is_registered(arm: &Arm, namespace: &str) -> Result<bool> {
    let url = arm.in_subscription(&["providers", namespace], RESOURCES).await?;
    let provider: serde_json::Value = arm.api.get(&format!("read the registration of {namespace}"), url).await?;
    Ok(provider["registrationState"] == "Registered")
}

/// One role's. What it leaves out, another may grant.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Permission {
    actions: Vec<String>,
    not_actions: Vec<String>,
}

fn each(actions: Actions) -> impl Iterator<Item = String> {
    actions.iter().flat_map(|(of, verbs)| verbs.iter().map(move |verb| format!("{of}/{verb}")))
}

fn lacking(actions: Actions, granted: &[Permission]) -> Option<Error> {
    let is_granted = |action: &str| {
        let covered =
            |patterns: &[String]| patterns.iter().any(|it| covers(&it.to_lowercase(), &action.to_lowercase()));
        granted.iter().any(|role| covered(&role.actions) && !covered(&role.not_actions))
    };
    let lacking: Vec<_> = each(actions).filter(|action| !is_granted(action)).collect();
    (!lacking.is_empty()).then(|| {
        Error::new(ErrorCode::Forbidden, format!("The service principal lacks {}.", lacking.join(", ")))
            .remedy("Give it a role with these actions on the subscription.")
    })
}

/// A `*` stands for any text, slashes included.
fn covers(pattern: &str, action: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == action };
    action
        .strip_prefix(head)
        .is_some_and(|rest| (0..=rest.len()).any(|at| rest.get(at..).is_some_and(|end| covers(tail, end))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn role(actions: &[&str], not_actions: &[&str]) -> Permission {
        let owned = |list: &[&str]| list.iter().map(ToString::to_string).collect();
        Permission { actions: owned(actions), not_actions: owned(not_actions) }
    }

    #[test]
    fn a_contributor_lacks_only_role_assignments_until_another_role_grants_them() {
        let mut roles = vec![role(&["*"], &["Microsoft.Authorization/*/Delete", "Microsoft.Authorization/*/Write"])];
        assert_eq!(lacking(NEEDED, &roles), None);
        assert_eq!(
            lacking(FOR_THE_CONTROLLER, &roles).unwrap().cause,
            "The service principal lacks Microsoft.Authorization/roleAssignments/write, \
             Microsoft.Authorization/roleAssignments/delete."
        );
        roles.push(role(&["Microsoft.Authorization/roleAssignments/*"], &[]));
        assert_eq!(lacking(FOR_THE_CONTROLLER, &roles), None);
    }

    #[test]
    fn a_reader_lacks_all_but_reading() {
        let cause = lacking(NEEDED, &[role(&["*/read"], &[])]).unwrap().cause;
        assert!(cause.contains("Microsoft.Compute/virtualMachines/write") && !cause.contains("/read"), "{cause}");
    }
}
