const BOTH = 4;
