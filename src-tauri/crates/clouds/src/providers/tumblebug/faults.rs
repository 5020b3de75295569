//! What a refusal means. The server's errors have no code and nearly all have status 500, so their words decide.

use reqwest::StatusCode;
use serde::Deserialize;

use crate::http::{Fault, Refusal, Reply};

type Phrases = [(Fault, &'static [&'static str])];

/// The clouds' errors as CB-Spider passes them on, without spaces, dots and underscores. The first match wins.
const FROM_CLOUDS: &Phrases = &[
    (Fault::Server, &["requestlimitexceeded", "ratelimitexceeded", "throttl", "toomanyrequests"]),
    (
        Fault::Capacity,
        &[
            "insufficientinstancecapacity",
            "insufficientcapacity",
            "allocationfailed",
            "skunotavailable",
            "resourcepoolexhausted",
            "resourceinsufficient",
            "soldout",
            "nostock",
            "novalidhost",
            "noavailablepublicip",
        ],
    ),
    (Fault::Quota, &["quota", "limitexceeded", "overlimit", "creationlimit"]),
    (
        Fault::Permission,
        &[
            "unauthorized",
            "notauthorized",
            "authorizationfailed",
            "authfailure",
            "forbidden",
            "accessdenied",
            "permission",
        ],
    ),
    (Fault::InUse, &["dependencyviolation", "inuse", "beingused"]),
];

const FROM_SERVER: &Phrases = &[
    (Fault::Taken, &["alreadyexists", "nameheldbyunconfirmeddeletion"]),
    (Fault::InUse, &["referencedby", "isinprogress", "notadeletablestatus", "stillexistsonthecsp"]),
    (Fault::NotFound, &["doesnotexist", "notfound", "cannotfind", "failedtofind"]),
];

#[derive(Deserialize)]
struct Message {
    message: String,
}

pub fn refusal(reply: &Reply) -> Refusal {
    let Ok(Message { message }) = reply.json() else { return Refusal::of_status(reply.status) };
    match Fault::of_status(reply.status) {
        fault @ (Fault::Credentials | Fault::Permission | Fault::Throttled) => Refusal::new(fault, message),
        _ => of_message(reply.status, &message),
    }
}

/// Also for what a failed machine's record says.
pub fn of_message(status: StatusCode, message: &str) -> Refusal {
    // What comes before this only says that the machine failed.
    let message = message.rsplit_once("\n\nError: ").map_or(message, |(_, cause)| cause);
    let fault = match message.rsplit_once(" (from ") {
        // "… (from ADDRESS)": CB-Spider did not answer.
        Some((_, source)) if source.split(' ').next().is_some_and(|address| address.ends_with(')')) => Fault::Server,
        // "… (from ADDRESS (STATUS))": it did, and would answer the same again.
        Some((said, _)) if status == StatusCode::CONFLICT => matching(FROM_CLOUDS, said).unwrap_or(Fault::InUse),
        Some((said, _)) => matching(FROM_CLOUDS, said).unwrap_or(Fault::Invalid),
        None => matching(FROM_SERVER, message).unwrap_or(Fault::of_status(status)),
    };
    Refusal::new(fault, message)
}

fn matching(phrases: &Phrases, message: &str) -> Option<Fault> {
    // The names that Slipway gives have hyphens, and may hold any word: "quota-k3f9-control-1".
    let is_name = |word: &&str| word.matches('-').count() > 1;
    let words: String = message.split([' ', ':', ',']).filter(|word| !is_name(word)).collect();
    let words = words.replace(['.', '_'], "").to_lowercase();
    phrases.iter().find(|(_, phrases)| phrases.iter().any(|phrase| words.contains(phrase))).map(|(fault, _)| *fault)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(message: &str) -> Fault {
        of_message(StatusCode::INTERNAL_SERVER_ERROR, message).fault
    }

    fn relayed(said: &str) -> Fault {
        fault(&format!(
            "Infra 'quota-k3f9-a-1' creation failed: all 1 VMs failed to create.\n\nError: VM quota-k3f9-a-1-1: {said} \
             (from cb-spider:1024/spider/vm (500 Internal Server Error))"
        ))
    }

    #[test]
    fn a_clouds_words_decide_and_a_clusters_name_does_not() {
        assert_eq!(relayed("VcpuLimitExceeded: You have requested more vCPU capacity"), Fault::Quota);
        assert_eq!(relayed("Quota 'CPUS' exceeded"), Fault::Quota);
        assert_eq!(relayed("ZONE_RESOURCE_POOL_EXHAUSTED"), Fault::Capacity);
        assert_eq!(relayed("UnauthorizedOperation: You may not"), Fault::Permission);
        assert_eq!(relayed("RequestLimitExceeded: Request limit exceeded."), Fault::Server);
        assert_eq!(relayed("InvalidAMIID.NotFound: The image does not exist"), Fault::Invalid);
    }

    #[test]
    fn the_servers_own_words_are_told_from_a_clouds() {
        assert_eq!(fault("The sshKey demo-k3f9-key already exists."), Fault::Taken);
        assert_eq!(fault("The infra demo-k3f9-a-1 does not exist."), Fault::NotFound);
        assert_eq!(fault("cannot delete sshKey 'a-b-c': still referenced by 1 object(s): [x]"), Fault::InUse);
        assert_eq!(fault("dial tcp: host not found (from cb-spider:1024/spider/vpc)"), Fault::Server);
        assert_eq!(fault("EOF (from cb-spider:1024/spider/keypair/k) (deletion unconfirmed)"), Fault::Server);
    }
}
