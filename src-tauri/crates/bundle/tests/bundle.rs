//! The file: what is written is read back, and whatever else is refused. `tests/airgap` fills one from registries.

use std::{fs, path::Path, sync::mpsc};

use slipway_bundle::{Bundle, Image, Manifest, Packer, Runtime, Writer};
use slipway_model::{Architecture, BundleProgress, ErrorCode, Result};
use tar::{EntryType, Header};
use tempfile::tempdir;

const ADDRESS: &str = "https://example.test/kubeadm";

fn content() -> Vec<u8> {
    (0..700u32).map(|index| (index % 251) as u8).collect()
}

fn write(path: &Path, edit: impl FnOnce(&mut Manifest, &str)) -> Result<Bundle> {
    let mut writer = Writer::create(path)?;
    let part = writer.add(&*content(), "the sample")?;
    let [containerd, runc, cni_plugins, etcd] = ["1.2.3"; 4].map(String::from);
    let runtime = Runtime { containerd, runc, cni_plugins, etcd };
    let mut manifest = Manifest { runtime, architectures: [Architecture::Arm64].into(), ..Manifest::default() };
    manifest.files.insert(ADDRESS.into(), part.clone());
    manifest.packages.insert("same_1_all.deb".into(), writer.add(&*content(), "the sample")?);
    edit(&mut manifest, &part);
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(writer.finish(&manifest))
}

fn refusal(path: &Path, bytes: &[u8]) -> Option<String> {
    fs::write(path, bytes).unwrap();
    Bundle::open(path).and_then(|bundle| bundle.verify()).err().map(|error| error.cause)
}

#[test]
fn a_part_is_kept_once_and_read_back() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.bundle");
    let bundle = write(&path, |_, _| {}).unwrap();
    assert_eq!(bundle.read(bundle.file(ADDRESS).unwrap(), 700).unwrap(), content());
    assert!(bundle.read(bundle.file(ADDRESS).unwrap(), 699).is_err());
    assert!(bundle.file("https://example.test/other").unwrap_err().cause.contains("example.test/other"));
    assert!(Bundle::is_lack(&bundle.lacks("a chart")) && !Bundle::is_lack(&bundle.size("none").unwrap_err()));
    assert_eq!(tar::Archive::new(fs::File::open(&path).unwrap()).entries().unwrap().count(), 2);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn one_that_is_cut_short_or_altered_is_refused() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.bundle");
    write(&path, |_, _| {}).unwrap();
    let sound = fs::read(&path).unwrap();
    assert_eq!(refusal(&path, &sound), None);
    for length in (0..sound.len()).step_by(64).chain([sound.len() - 1]) {
        assert!(refusal(&path, &sound[..length]).is_some(), "{length}");
    }
    // The part with its header, then the manifest's header and its start.
    for place in (0..512 + 700).chain(1536..2048 + 100).step_by(13) {
        let mut altered = sound.clone();
        altered[place] ^= 0x40;
        assert!(refusal(&path, &altered).is_some(), "{place}");
    }
    assert!(refusal(&path, &[&sound[..], b"more"].concat()).unwrap().contains("past its end"));
}

#[test]
fn an_entry_that_is_no_plain_part_is_refused() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.bundle");
    write(&path, |_, _| {}).unwrap();
    let (sound, part) = (fs::read(&path).unwrap(), format!("parts/{}", "a".repeat(64)));
    for (name, kind) in [
        ("../outside", EntryType::Regular),
        ("/outside", EntryType::Regular),
        ("parts/../outside", EntryType::Regular),
        (part.as_str(), EntryType::Symlink),
        (part.as_str(), EntryType::Link),
        ("././@LongLink", EntryType::GNULongName),
    ] {
        let mut header = Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_size(0);
        header.set_cksum();
        let cause = refusal(&path, &[header.as_bytes().as_slice(), &sound].concat()).unwrap();
        assert!(cause.contains("an entry that no bundle has"), "{name}: {cause}");
    }
}

#[test]
fn a_manifest_whose_words_could_reach_a_shell_or_a_path_is_refused() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.bundle");
    let with_image = |name: &str| {
        write(&path, |manifest, part| {
            let parts = [(Architecture::Arm64, [part.to_owned()].into())].into();
            manifest.images.insert(name.into(), Image { top: part.into(), parts, ..Image::default() });
        })
    };
    let good = with_image("quay.io/a/b:1").unwrap().summary();
    assert!(with_image("quay.io/a/b:1 --help").is_err());
    assert!(write(&path, |manifest, _| manifest.runtime.runc = "1/../..".into()).is_err());
    assert!(
        write(&path, |manifest, part| manifest.packages.extend([("../a.deb".to_owned(), part.to_owned())])).is_err()
    );
    assert!(write(&path, |manifest, _| manifest.files.extend([(ADDRESS.to_owned(), "0".repeat(64))])).is_err());
    assert_eq!(Bundle::open(&path).unwrap().summary(), good);
}

#[test]
fn nothing_but_a_bundle_is_replaced() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("notes.txt");
    fs::write(&path, "mine").unwrap();
    assert_eq!(write(&path, |_, _| {}).unwrap_err().code, ErrorCode::BadInput);
    assert_eq!(fs::read_to_string(&path).unwrap(), "mine");
    assert!(write(folder.path(), |_, _| {}).is_err());
}

#[test]
fn stopping_while_it_is_verified_leaves_only_the_old_one() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.bundle");
    let runtime = write(&path, |_, _| {}).unwrap().manifest.runtime;
    let manifest = Manifest { runtime, architectures: [Architecture::Amd64].into(), ..Manifest::default() };
    let (before, report) = (fs::read(&path).unwrap(), |_: BundleProgress| {});
    let threads = tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).build().unwrap();
    threads.block_on(async {
        // The only thread is kept busy, so that the verifying cannot end before the stop.
        let (release, held) = mpsc::channel::<()>();
        let busy = tokio::task::spawn_blocking(move || held.recv());
        let packer = Packer::new(Writer::create(&path).unwrap(), manifest, 0, &report).unwrap();
        tokio::select! {
            biased;
            ended = packer.finish() => panic!("{ended:?}"),
            () = std::future::ready(()) => {}
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
        release.send(()).unwrap();
        busy.await.unwrap().unwrap();
        tokio::task::spawn_blocking(|| ()).await.unwrap();
    });
    assert_eq!(fs::read(&path).unwrap(), before);
}
