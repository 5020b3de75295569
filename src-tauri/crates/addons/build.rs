fn main() {
    // `include_dir!` alone would not notice a new add-on.
    println!("cargo::rerun-if-changed=../../../addons");
}
