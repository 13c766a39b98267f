// Modules may use each other, but their constants cannot be defined by each other.

use modules.hen;

const FIRST = HEN;
