//! Hands Tauri its configuration and capabilities.

fn main() {
    // The capabilities are not beside Cargo.toml, where Tauri would look and silently find none.
    println!("cargo:rerun-if-changed=src-tauri/capabilities");
    let attributes = tauri_build::Attributes::new().capabilities_path_pattern("src-tauri/capabilities/**/*");
    tauri_build::try_build(attributes).expect("Tauri's configuration is valid");
}
