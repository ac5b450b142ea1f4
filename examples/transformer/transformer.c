/* A language model as one kernel that stays up. A request is the start of a text, and
 * the response finishes its word and adds the next, a letter at a time. Four nodes
 * share each step: each computes its part of a vector, and they meet at a grid barrier
 * before any reads the whole. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "layers.h"

/* Takes one token, and leaves in m->logits a score for each that might follow. */
static void step(const mesh_ctx *c, model *m, results *out, uint32_t part,
                 uint32_t position, uint32_t token) {
    MESH_SHARED(float, embedded, DIM);
    MESH_SHARED(float, normal, DIM);
    MESH_SHARED(float, query, HEAD_DIM);
    /* The first of this node's rows, in a matrix with DIM of them. */
    uint32_t row = part * HEAD_DIM;

    /* Embedding. It is so little work that each node does it all. */
    MESH_CTX_FOR_STRIDED(c, DIM, i)
        embedded[i] = (float)m->embedding[token][i] + (float)m->position[position][i];
    normalise(c, normal, embedded);

    /* Attention. Only this token's key and value are new: the cache has the rest. */
    multiply(c, query, m->query[row], HEAD_DIM, normal, DIM);
    multiply(c, m->keys[part][position], m->key[row], HEAD_DIM, normal, DIM);
    multiply(c, m->values[part][position], m->value[row], HEAD_DIM, normal, DIM);
    float share = attend(c, m, part, position + 1, query);
    MESH_CTX_FOR_STRIDED(c, CONTEXT, t) out->attention[position][part][t] = share;
    mesh_ctx_grid_barrier(c); // Delete this line, and press Check.

    multiply(c, m->attended + row, m->output[row], HEAD_DIM, m->mixed, DIM);
    MESH_CTX_FOR_STRIDED(c, HEAD_DIM, i) m->attended[row + i] += embedded[row + i];
    mesh_ctx_grid_barrier(c);

    /* The MLP: up to a wider vector, through a ReLU, and down again. */
    uint32_t rows = HIDDEN / HEADS;
    float *hidden = m->hidden + part * rows;
    normalise(c, normal, m->attended);
    multiply(c, hidden, m->up[part * rows], rows, normal, DIM);
    MESH_CTX_FOR_STRIDED(c, rows, i) hidden[i] = fmaxf(hidden[i], 0);
    mesh_ctx_grid_barrier(c);

    multiply(c, m->thought + row, m->down[row], HEAD_DIM, m->hidden, HIDDEN);
    MESH_CTX_FOR_STRIDED(c, HEAD_DIM, i) m->thought[row + i] += m->attended[row + i];
    mesh_ctx_grid_barrier(c);

    /* Logits. */
    rows = VOCAB / HEADS;
    row = part * rows;
    normalise(c, normal, m->thought);
    multiply(c, m->logits + row, m->unembedding[row], rows, normal, DIM);
    MESH_CTX_FOR_STRIDED(c, rows, i)
        out->logits[position][row + i] = m->logits[row + i];
    mesh_ctx_grid_barrier(c);
}

/* Thread t brings the probability of token t, and all get the token that is chosen.
 * Every node must choose the same, so all get one seed.
 * upgrades/sampling.c chooses another way. */
#ifndef CHOOSE
#define CHOOSE likeliest
static uint32_t likeliest(const mesh_ctx *c, float probability, uint32_t seed) {
    (void)seed;
    bool best = probability == mesh_ctx_block_max_f32(c, probability);
    return mesh_ctx_block_max_u32(c, best ? mesh_ctx_thread(c) : 0);
}
#endif

/* A byte that the model does not know counts as a space. */
static uint32_t token_of(uint8_t byte) {
    static const char alphabet[] = ALPHABET;
    const char *found = memchr(alphabet, tolower(byte), VOCAB);
    return found ? (uint32_t)(found - alphabet) : 0;
}

/* One thread writes the response, and its warp sends it. */
static void respond(const mesh_ctx *c, results *out, const char *text, float chance) {
    char *to = out->response;
    size_t room = sizeof out->response;
    int length = 0;
    if (mesh_ctx_leader(c)) {
        length = text ? snprintf(to, room, "%s (%.1f%% likely)", text, 100.0 * chance)
                      : snprintf(to, room, "send 1 to %d letters", CONTEXT);
        mesh_ctx_count(c, 0, 1);
    }
    if (mesh_ctx_warp(c) == 0) mesh_ctx_respond(c, (uint32_t)length);
}

static void init(const mesh_ctx *c) { (void)c; }

/* The four tickets of a request have the args 0 to 3. Any node may take any of them. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t part) {
    if (op != MESH_OP_REQ) return MESH_R_BAD_OP;
    model *m = (model *)mesh_ctx_scratch_ptr(c, NULL);
    results *out = (results *)mesh_view_ptr(mesh_ctx_view(c));
    mesh_view prompt = mesh_ctx_request(c);
    uint32_t given = mesh_view_len(prompt), t = mesh_ctx_thread(c);
    if (given == 0 || given > CONTEXT) {
        if (part == 0) respond(c, out, NULL, 0);
        return MESH_R_JOB_FAIL;
    }

    /* Blank this node's part of the last request's pictures. */
    MESH_CTX_FOR_STRIDED(c, CONTEXT, position) {
        float *logits = out->logits[position] + part * (VOCAB / HEADS);
        memset(logits, 0, sizeof(float[VOCAB / HEADS]));
        memset(out->attention[position][part], 0, sizeof(float[CONTEXT]));
    }

    char text[CONTEXT + 1] = "";
    float chance = 1;
    uint32_t first_ticket = mesh_ctx_ticket(c) - part, spaces = 0;
    for (uint32_t position = 0; position < CONTEXT; position++) {
        uint32_t token;
        if (position < given) {
            token = token_of(mesh_view_u8(prompt, position));
        } else {
            float own = softmax(c, t < VOCAB ? m->logits[t] : -INFINITY);
            token = CHOOSE(c, own, first_ticket * CONTEXT + position);
            chance *= mesh_ctx_block_broadcast_f32(c, own, token);
            spaces += ALPHABET[token] == ' ';
            if (spaces == 2) break;
        }
        text[position] = ALPHABET[token];
        step(c, m, out, part, position, token);
        if (part == 0 && t == 0) mesh_ctx_count(c, 1, 1);
    }
    if (part == 0) respond(c, out, text, chance);
    return 0;
}

MESH_PROGRAM(init, task);
