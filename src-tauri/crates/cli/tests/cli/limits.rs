//! Huge, endless and endlessly nested files are refused by every reader, with too little memory to hold them.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::symlink,
    path::Path,
    process::{Command, Stdio},
    thread,
};

use crate::{Site, assert_has, profile, run};

const MEMORY: u64 = 512 << 20;
const NOT_REGULAR: &str = "not a regular file";

const PROFILE: &str = "profile import input";
const HOSTS: &str = "hosts input";
const KUBECONFIG: &str = "import input";
const ACCOUNT: &str = "account add mine --provider openstack --from input";
const VALUES: &str = "addon add imported metrics-server --values input";
const MANIFEST: &str = "addon render demo.yaml mine";
const PROBE: &str = "probe ADDRESS --user ops";

/// The command, and its limit. Each reads `input`, which may be a pipe.
const READ_ONCE: [(&str, &str); 8] = [
    (PROFILE, "2 MiB"),
    (HOSTS, "2 MiB"),
    (KUBECONFIG, "8 MiB"),
    (ACCOUNT, "1 MiB"),
    (VALUES, "8 MiB"),
    ("credential add key --key input", "256 KiB"),
    ("credential add login --password --password-file input", "4096 bytes"),
    ("installation refresh-secrets imported chat --licence input", "256 KiB"),
];
/// The command, the file that it reads, and what it says of a huge one.
const REGULAR_ONLY: [(&str, &str, &str); 6] = [
    (PROBE, ".ssh/config", "larger than 8 MiB"),
    (PROBE, ".ssh/known_hosts", "larger than 32 MiB"),
    ("import", ".kube/config", "larger than 8 MiB"),
    ("import naming.yaml", "input", "larger than 1 MiB"),
    (MANIFEST, "input", "128 MiB"),
    ("restore other --from input", "input", "not a backup"),
];

fn site() -> Site {
    let site = Site::new();
    let address = site.proxy.local_addr().unwrap();
    let kubeconfig = |more: &str| {
        format!(
            "clusters: [{{name: a, cluster: {{server: 'https://{address}'{more}}}}}]\n\
             users: [{{name: a, user: {{token: dummy}}}}]\n\
             contexts: [{{name: imported, context: {{cluster: a, user: a}}}}]\n"
        )
    };
    site.write("plain.yaml", &kubeconfig(""));
    site.write("naming.yaml", &kubeconfig(", certificate-authority: input"));
    site.write("demo.yaml", &(profile("demo") + "addons: [{name: mine, manifest: ./input}]\n"));
    site.run("import plain.yaml", 0);
    for folder in [".ssh", ".kube"] {
        fs::create_dir(site.path(folder)).unwrap();
    }
    site
}

/// Runs `line` with `name` standing for `target`, and with comments without end on its standard input.
#[track_caller]
fn refuses(site: &Site, line: &str, name: &str, target: &Path, words: &str) {
    symlink(target, site.path(name)).unwrap();
    let line = line.replace("ADDRESS", &site.proxy.local_addr().unwrap().to_string());
    let (plain, mut capped) = (site.command(&line), Command::new("timeout"));
    // The deadline only turns waiting for ever into a failure.
    capped.args(["300", "prlimit", &format!("--data={MEMORY}")]).arg(plain.get_program()).args(plain.get_args());
    capped.env_clear().envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    // Stacks count towards the cap, and their number would follow the computer's cores.
    capped.env("PATH", std::env::var_os("PATH").unwrap()).env("TOKIO_WORKER_THREADS", "2");
    capped.current_dir(site.path(".")).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = capped.spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    thread::spawn(move || io::copy(&mut io::repeat(b'#'), &mut pipe));
    let ended = child.wait_with_output().unwrap();
    let said = String::from_utf8([ended.stdout, ended.stderr].concat()).unwrap();
    assert_eq!(ended.status.code(), Some(2), "{line}, on {}:\n{said}", target.display());
    assert_has(&said.split_whitespace().collect::<Vec<_>>().join(" "), &[words]);
    fs::remove_file(site.path(name)).unwrap();
}

#[test]
fn huge_and_endless_files_are_refused() {
    let site = site();
    let (huge, idle) = (site.path("huge"), site.path("idle"));
    // All of it is a hole, which takes no room.
    File::create(&huge).unwrap().set_len(16 * MEMORY).unwrap();
    run(Command::new("mkfifo").arg(&idle), 0);
    for (line, limit) in READ_ONCE {
        for target in [huge.as_path(), Path::new("/dev/zero"), Path::new("/dev/stdin")] {
            refuses(&site, line, "input", target, &format!("larger than {limit}"));
        }
    }
    for (line, name, words) in REGULAR_ONLY {
        refuses(&site, line, name, &huge, words);
        refuses(&site, line, name, Path::new("/dev/zero"), NOT_REGULAR);
        refuses(&site, line, name, &idle, NOT_REGULAR);
    }
}

#[test]
fn endless_nesting_and_alias_bombs_are_refused() {
    let site = site();
    let level = |number: u32| format!(", a{number}: &a{number} [{}]", vec![format!("*a{}", number - 1); 9].join(", "));
    let bomb = format!("{{a0: &a0 x{}}}", (1..12).map(level).collect::<String>());
    let wide_bomb = format!("[&a {}{}]", "x".repeat(100_000), ", *a".repeat(40_000));
    let in_brackets = "[".repeat(500_000);
    let in_blocks = format!("\n        {}x", "- ".repeat(250_000));
    for value in [bomb, wide_bomb, in_brackets, in_blocks] {
        for (line, opening) in [
            (PROFILE, "name: a\naddons:\n  - name: a\n    values:\n      a: "),
            (HOSTS, "all:\n  hosts:\n    a: "),
            (KUBECONFIG, "a: "),
            (ACCOUNT, "a: "),
            (VALUES, "a: "),
            (MANIFEST, "a: "),
        ] {
            site.write("nested", &format!("{opening}{value}\n"));
            refuses(&site, line, "input", &site.path("nested"), "deep, or has too many parts");
        }
    }
}

#[test]
fn no_provider_is_led_on_by_nesting() {
    let site = site();
    site.write("nested", &"{\"a\":[".repeat(100_000));
    for provider in ["aws", "gce", "azure", "digitalocean", "hetzner", "openstack", "tumblebug", "alibaba"] {
        let line = format!("account add mine --provider {provider} --from input");
        refuses(&site, &line, "input", &site.path("nested"), "input");
    }
}
