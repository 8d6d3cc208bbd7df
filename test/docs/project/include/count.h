int countTo(int size);
