// Modules may use each other, and the file being compiled.

use mutual.even;

const START = 1;

@test
pipeline modules_that_use_each_other() {
    @assert(even_step(2) == 23);
}
