/* The same model, but it draws each letter by its probability, so that one prompt has
 * many answers. */
#include <stdlib.h>

#include "mesh/rt.h"

#define CHOOSE sample
static uint32_t sample(const mesh_ctx *c, float probability, uint32_t seed) {
    /* Laid end to end, the probabilities cover 0 to 1. The token is the one whose
     * stretch has the number drawn. */
    float drawn = (float)rand_r(&seed) / (float)RAND_MAX;
    float before = mesh_ctx_block_scan_f32(c, probability, false);
    bool reached = before < drawn && probability > 0;
    return mesh_ctx_block_max_u32(c, reached ? mesh_ctx_thread(c) : 0);
}

#include "../transformer.c"
