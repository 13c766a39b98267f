//~ FLAGS -D TIEL=8 -D DEPTH=1+

const TILE = 16;
const DEPTH = 2; //~ E0208
