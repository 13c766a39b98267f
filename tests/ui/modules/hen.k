use egg;

const HEN = EGG + 1;
