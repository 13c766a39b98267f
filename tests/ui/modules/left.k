const BOTH = 1;
const LEFT = 2;
const _HIDDEN = 3;
