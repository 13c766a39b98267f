use hen;

const EGG = HEN + 1;
