//! The real adapters, installed once, and pointed at the scripted model and nothing else.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use super::Model;
use crate::Desktop;

/// The `XDG_DATA_HOME` that holds the adapters and servers which tests share.
pub fn package_cache() -> PathBuf {
    let test = std::env::current_exe().expect("a test knows its path");
    let target = test.ancestors().nth(3).expect("a cargo target folder");
    let cache = target.join("agent-cache");
    fs::create_dir_all(&cache).expect("the target folder is writable");
    cache
}

impl Desktop {
    /// Gives this desktop both adapters, a dummy key, and a new model as their only one.
    #[track_caller]
    pub fn scripted_model(&mut self) -> Model {
        static INSTALLED: OnceLock<()> = OnceLock::new();
        INSTALLED.get_or_init(|| install_packages(&["claude", "codex"]));
        let data = self.home().join(".local/share/deskhand");
        fs::create_dir_all(&data).expect("a scratch folder");
        let packages = package_cache().join("deskhand/packages");
        std::os::unix::fs::symlink(packages, data.join("packages")).expect("one model a desktop");

        let model = Model::start(self.home().join(".config/deskhand/config.toml"));
        let url = model.url();
        self.set_env("ANTHROPIC_BASE_URL", &url);
        self.set_env("ANTHROPIC_API_KEY", "dummy-key");
        self.set_env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        self.set_env("DISABLE_TELEMETRY", "1");
        self.set_env("DISABLE_AUTOUPDATER", "1");
        self.set_env("SCRIPTED_KEY", "dummy-key");
        let codex = format!(
            r#"model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            features = {{ plugins = false, apps = false }}

            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            wire_api = "responses"
            env_key = "SCRIPTED_KEY"
            stream_max_retries = 0
            "#
        );
        self.write(".codex/config.toml", codex);
        model
    }

    /// Points Codex's built-in provider at the model, so that it needs a login or `OPENAI_API_KEY`.
    #[track_caller]
    pub fn use_openai_provider(&self, model: &Model) {
        let url = model.url();
        let codex = format!(
            "openai_base_url = '{url}/v1'\ncheck_for_update_on_startup = false\n\
             analytics.enabled = false\nfeatures = {{ plugins = false, apps = false }}"
        );
        self.write(".codex/config.toml", codex);
    }
}

/// Has deskhand's own installer put these into the cache. It runs outside any desktop, since
/// npm and pip need the machine's network settings, and starts none of what it installs.
#[track_caller]
pub fn install_packages(names: &[&str]) {
    let mut install = Command::new(crate::binary());
    install.args(["setup", "download"]).args(names);
    install.env("XDG_DATA_HOME", package_cache());
    let output = install.output().expect("deskhand is built");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{said}");
}
