#include <cstdlib>
#include "count.h"

int main(int argc, char **argv) { return argc != 3 || countTo(atoi(argv[2])) != 100 * 64; }
