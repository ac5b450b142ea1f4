#include "cases.h"

int main(int argc, char **argv) {
    for (int n = 0; argc == 2 && n < atoi(argv[1]); n++) print_case((uint32_t)n);
}
