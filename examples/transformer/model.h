/* The model's sizes, and where its numbers lie. host.star has the same. */
#include <stdint.h>

#define ALPHABET " abcdefghijklmnopqrstuvwxyz.,'?-"

enum { VOCAB = 32, CONTEXT = 24, DIM = 32, HIDDEN = 64 };
enum { HEADS = 4, HEAD_DIM = DIM / HEADS };

typedef _Float16 f16;

/* Scratch memory is the device's own, so it has all that is read often. */
typedef struct {
    /* The weights, which the script writes once. */
    f16 embedding[VOCAB][DIM], position[CONTEXT][DIM];
    f16 query[DIM][DIM], key[DIM][DIM], value[DIM][DIM], output[DIM][DIM];
    f16 up[HIDDEN][DIM], down[DIM][HIDDEN];
    f16 unembedding[VOCAB][DIM];

    /* The KV cache: what each token has left for later ones to look at. */
    float keys[HEADS][CONTEXT][HEAD_DIM], values[HEADS][CONTEXT][HEAD_DIM];

    /* The nodes each write a part of one of these, meet, and then all read the
     * whole. */
    float mixed[DIM], attended[DIM], hidden[HIDDEN], thought[DIM], logits[VOCAB];
} model;

/* The view has what the script reads, with a row for each token. */
typedef struct {
    char request[64], response[128];
    float logits[CONTEXT][VOCAB];
    float attention[CONTEXT][HEADS][CONTEXT];
} results;
