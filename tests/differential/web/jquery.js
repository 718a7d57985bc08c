// Makes jQuery a global, where jQuery UI looks for it.

import jQuery from "jquery";

window.jQuery = jQuery;
