//! From a request to a kubelet, to the same request to the host's API.

use url::form_urlencoded::{Serializer, parse};

use crate::{kinds::Key, names::is_plain};

const OF_LOGS: [&str; 8] =
    ["follow", "previous", "timestamps", "sinceSeconds", "sinceTime", "tailLines", "limitBytes", "stream"];

pub struct Route {
    /// The original.
    pub pod: Key,
    /// `None` for a forwarded port.
    pub container: Option<String>,
    /// What follows the copy's path, such as `/log?container=web`.
    pub rest: String,
}

pub fn route(target: &str) -> Option<Route> {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let steps: Vec<&str> = path.strip_prefix('/')?.split('/').collect();
    let (part, namespace, pod, container) = match steps[..] {
        ["containerLogs", namespace, pod, container] => ("log", namespace, pod, Some(container)),
        [part @ ("exec" | "attach"), namespace, pod, container] => (part, namespace, pod, Some(container)),
        ["portForward", namespace, pod] => ("portforward", namespace, pod, None),
        _ => return None,
    };
    if !is_plain(namespace) || !is_plain(pod) {
        return None;
    }
    let mut passed = Serializer::new(String::new());
    if let Some(container) = container {
        passed.append_pair("container", container);
    }
    for (key, value) in parse(query.as_bytes()) {
        let key = match (part, &*key) {
            ("log", key) if OF_LOGS.contains(&key) => key,
            ("exec" | "attach", "input") => "stdin",
            ("exec" | "attach", "output") => "stdout",
            ("exec" | "attach", "error") => "stderr",
            ("exec" | "attach", "tty") => "tty",
            ("exec", "command") => "command",
            ("portforward", "port") => "ports",
            _ => continue,
        };
        passed.append_pair(key, &value);
    }
    let container = container.map(str::to_owned);
    Some(Route { pod: Key::new(namespace, pod), container, rest: format!("/{part}?{}", passed.finish()) })
}
