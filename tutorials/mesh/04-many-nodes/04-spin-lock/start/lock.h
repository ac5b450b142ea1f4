#include "mesh/rt.h"

/* TODO: write both functions. The word is 0 when the lock is free. */

/* Returns once this thread owns the lock. */
static void lock(uint32_t *word) {}

/* Gives it back. */
static void unlock(uint32_t *word) {}
