// Retires, merges, deletes and restores the record that the page shows.

import { performAndReload } from "./actions.js";

document.querySelectorAll("form[data-address]").forEach(performAndReload);
