use circle;
