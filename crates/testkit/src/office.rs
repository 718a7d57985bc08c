//! LibreOffice, set up to start straight into its document.

use std::process::Command;

use crate::Desktop;

/// No tips over the document, and no question about the format of a saved file.
const SETTINGS: &str = r#"<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product"><prop oor:name="ooSetupLastVersion"><value>99.0</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Save/Document"><prop oor:name="WarnAlienFormat"><value>false</value></prop></item>
</oor:items>"#;

impl Desktop {
    /// LibreOffice with GTK's widgets and a new profile.
    pub fn office_command(&self) -> Command {
        self.write(
            ".config/libreoffice/4/user/registrymodifications.xcu",
            SETTINGS,
        );
        let mut command = self.command("soffice");
        command
            .args(["--nologo", "--norestore"])
            .env("SAL_USE_VCLPLUGIN", "gtk3");
        command
    }
}
