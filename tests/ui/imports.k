// After a failed import, unknown names are not reported: the module may have declared them.

use modules.absent; //~ E0204
use std.randum; //~ E0204
use std.internal.chunks; //~ E0204
use modules.circle;

const A = FROM_THE_ABSENT_MODULE;
