//! Keys as ssh-keygen, OpenSSL and PuTTYgen write them, and as people paste them.

use slipway_model::{ErrorCode, Secret};
use slipway_ssh::keys;

use crate::user::{User, fails};

/// Each turns the key `base` into `key`. Those that encrypt use the passphrase `sesame`.
const PEM_FORMS: [&str; 8] = [
    "ssh-keygen -p -m PEM -N '' -f key",
    "ssh-keygen -p -m PEM -N sesame -f key",
    "ssh-keygen -p -m PKCS8 -N '' -f key",
    "ssh-keygen -p -m PKCS8 -N sesame -f key",
    "ssh-keygen -p -m PEM -N '' -f key; openssl pkcs8 -topk8 -in key -passout pass:sesame -out new; mv new key",
    "puttygen base -o ppk; puttygen ppk -P -O private-openssh --new-passphrase <(echo sesame) -o key",
    "ssh-keygen -p -m PEM -N '' -f key
     openssl pkey -traditional -aes256 -in key -passout pass:sesame -out new; mv new key",
    "ssh-keygen -p -m PEM -N '' -f key
     openssl pkey -traditional -des3 -in key -passout pass:sesame -out new; mv new key",
];
const COMMON_FORMS: [&str; 7] = [
    "true",
    "ssh-keygen -p -a 2 -N sesame -f key",
    "ssh-keygen -p -a 2 -Z aes256-gcm@openssh.com -N sesame -f key",
    "puttygen base -C '' --ppk-param version=2 -o key",
    "puttygen base --ppk-param version=2 --new-passphrase <(echo sesame) -o key",
    "puttygen base -C 'a comment ' --ppk-param version=3 -o key",
    "puttygen base --ppk-param version=3,passes=1 --new-passphrase <(echo sesame) -o key",
];

/// Shows that the private half came through too.
const SIGN_AND_CHECK: &str = "chmod 600 key; ssh-keygen -Y sign -f key -n test <base.pub >signature
                              ssh-keygen -Y check-novalidate -n test -s signature <base.pub";

fn pasted_forms(text: &str) -> Vec<String> {
    let mut forms = vec![
        format!("  \n\t {text}"),
        format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n")),
        text.lines().map(|line| format!("    {line}\n\n")).collect(),
        format!("Here is the key:\n{text}\nThat was it."),
    ];
    forms.extend(text.starts_with("-----").then(|| text.replace('\n', " ")));
    forms.extend((!text.contains("a comment \n")).then(|| text.replace('\n', " \u{a0}\n")));
    forms
}

fn reads_every_form(options: &str, own_forms: &[&str]) {
    let user = User::new();
    let fingerprint =
        user.shell(&format!("ssh-keygen -q {options} -N '' -f base; ssh-keygen -lf base | cut -d' ' -f2"));
    let (right, wrong) = (Secret::new("sesame"), Secret::new("barley"));
    for form in own_forms.iter().chain(&COMMON_FORMS) {
        let text = user.shell(&format!("cp base key; ({form}) >/dev/null; cat key"));
        let key = keys::read_file("~/key", &user.environment(), Some(&right)).expect(form);
        assert_eq!(key.fingerprint, fingerprint, "{form}");
        user.write("key", key.private.expose());
        user.shell(SIGN_AND_CHECK);
        if form.contains("sesame") {
            assert!(fails(keys::read(&text, None), ErrorCode::NeedsAnswer, &["passphrase"]).question.is_none());
            fails(keys::read(&text, Some(&wrong)), ErrorCode::Unauthorised, &["passphrase is wrong"]);
            let pasted = format!("\u{feff}  {}", text.replace('\n', "\r\n  "));
            assert_eq!(keys::read(&pasted, Some(&right)).expect(form).fingerprint, fingerprint);
        } else {
            for pasted in pasted_forms(&text) {
                assert_eq!(keys::read(&pasted, None).expect(form).fingerprint, fingerprint);
            }
        }
        fails(keys::read(&text[..text.len() / 2], Some(&right)), ErrorCode::BadInput, &["cut short"]);
    }
}

#[test]
fn reads_rsa_keys() {
    reads_every_form("-t rsa -b 2048", &PEM_FORMS);
}

#[test]
fn reads_ecdsa_keys() {
    for bits in [256, 384, 521] {
        reads_every_form(&format!("-t ecdsa -b {bits}"), &PEM_FORMS);
    }
}

#[test]
fn reads_ed25519_keys() {
    reads_every_form("-t ed25519", &[]);
}

#[test]
fn reads_a_putty_export_whose_scalar_has_a_sign_byte() {
    let user = User::new();
    for (bits, length) in [(256, 33), (384, 49)] {
        let public = user.shell(&format!(
            "for try in {{1..100}}; do
               puttygen -q -t ecdsa -b {bits} --new-passphrase /dev/null -o ppk; puttygen ppk -O private-openssh -o key
               if openssl asn1parse -in key | grep -q ' {length} prim: OCTET'; then exec puttygen -L ppk; fi
             done; exit 1"
        ));
        user.shell("puttygen ppk -P -O private-openssh --new-passphrase <(echo sesame) -o locked");
        for path in ["~/key", "~/locked"] {
            let key = keys::read_file(path, &user.environment(), Some(&Secret::new("sesame"))).unwrap();
            assert!(public.starts_with(&key.public));
        }
    }
}

#[test]
fn reads_keys_made_by_openssl() {
    let user = User::new();
    let text = user.shell("openssl ecparam -genkey -name prime256v1 -out key; cat key");
    assert_eq!(keys::read(&text, None).unwrap().public, user.shell("chmod 600 key; ssh-keygen -yf key"));
    assert!(keys::read(&user.shell("openssl genpkey -algorithm ed25519"), None).unwrap().public.contains("ed25519"));
}

#[test]
fn names_a_cipher_that_it_lacks_and_gives_a_command_that_converts_the_key() {
    let user = User::new();
    user.shell("openssl genrsa -out base 2048");
    let passphrase = Secret::new("sesame");
    for (command, cipher) in [
        ("rsa -traditional -camellia128", "CAMELLIA-128-CBC"),
        ("pkcs8 -topk8 -v2 des3", "3DES"),
        ("pkcs8 -topk8 -v2 aes256 -v2prf hmacWithSHA1", "SHA-1"),
        ("pkcs8 -topk8 -v1 PBE-SHA1-3DES", "PKCS#12"),
    ] {
        user.shell(&format!("openssl {command} -in base -passout pass:sesame -out 'my key'; chmod 600 'my key'"));
        let read = || keys::read_file("~/my key", &user.environment(), Some(&passphrase));
        let remedy = fails(read(), ErrorCode::Unsupported, &[cipher]).remedy.unwrap();
        user.shell(&format!("{} -a 2 -P sesame -N sesame", remedy.split('`').nth(1).unwrap()));
        assert!(read().unwrap().public.starts_with(&user.shell("ssh-keygen -yf base")));
    }
}

#[test]
fn says_what_a_wrong_file_is() {
    let user = User::new();
    user.shell("ssh-keygen -q -t ecdsa -N '' -f key");
    for command in ["cat key.pub", "ssh-keygen -ef key", "ssh-keygen -ef key -m PKCS8"] {
        fails(keys::read(&user.shell(command), None), ErrorCode::BadInput, &["is a public key"]);
    }
    for text in ["", "hello", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"] {
        fails(keys::read(text, None), ErrorCode::BadInput, &["not a private key"]);
    }
    let read = |path| keys::read_file(path, &user.environment(), None);
    fails(read("~/absent"), ErrorCode::BadInput, &[&user.path("absent"), "no such key file"]);
    fails(read("~/.ssh"), ErrorCode::BadInput, &["cannot be read"]);
}

#[test]
fn generates_a_key_that_openssh_reads() {
    let (user, key) = (User::new(), keys::generate("two\nlines").unwrap());
    user.write("key", key.private.expose());
    assert_eq!(user.shell("chmod 600 key; ssh-keygen -yf key"), key.public);
    assert!(key.public.ends_with(" two lines"));
    assert_eq!(user.shell("ssh-keygen -lf key | cut -d' ' -f2"), key.fingerprint);
}

#[test]
fn finds_private_keys_by_content() {
    let user = User::new();
    user.make_key(".ssh/a", "");
    user.make_key(".ssh/b.txt", "sesame");
    let fingerprints =
        user.shell("cd .ssh; for key in *.pub; do ssh-keygen -lf $key | cut -d' ' -f2; done; rm b.txt.pub");
    user.shell("cd .ssh; ssh-keygen -q -t ecdsa -m PKCS8 -N sesame -f c; mv c.pub authorized_keys; mkdir d; mkfifo e");
    let found = keys::find(&user.environment());
    let paths: Vec<_> = found.iter().map(|file| file.path.clone()).collect();
    assert_eq!(paths, [".ssh/a", ".ssh/b.txt", ".ssh/c"].map(|name| user.path(name)));
    let shown: Vec<_> = found.iter().map(|file| file.fingerprint.as_deref()).collect();
    assert_eq!(shown, fingerprints.lines().map(Some).chain([None]).collect::<Vec<_>>());
}
