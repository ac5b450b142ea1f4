/** # Pipes
 * An `inbox` of `cap` records is two first-in first-out rings of `cap / 2`: one for the host's
 * records and one for programs'. Any number of warps may push and pop at once. No call waits, so
 * retry a `MESH_PIPE_NONE` after `mesh_rt_nanosleep`. */
#ifndef MESH_RT_CTX_PIPES_H
#define MESH_RT_CTX_PIPES_H

#include "mesh/rt/ctx_peers.h"

/** Fills or reads one record. All 32 lanes run it, and `rec` is valid only until it returns. */
typedef void (*mesh_ctx_record_fn)(mesh_view rec, void *user);

/* One ring of an inbox. docs/mailbox.md has the protocol. */
typedef struct {
    uint32_t off; /* in the mailbox */
    uint32_t cells, record_bytes;
} mesh_impl_ring;

/* The cell that lane 0 has claimed. */
typedef struct {
    int32_t record; /* the record's offset in the mailbox or, unless positive, why there is none */
    uint32_t position;
    uint32_t cell;      /* its offset in the mailbox */
    uint32_t next_turn; /* what hands the cell to the other side */
} mesh_impl_claim;

MESH_IMPL_FN uint32_t mesh_impl_record_bytes(const mesh_ctx *c, uint32_t slot) {
    return mesh_impl_ld_guarded(c->mb + mesh_prog_ext(slot) + MESH_IMPL_PX_INBOX_RECORD);
}

MESH_IMPL_FN mesh_impl_ring mesh_impl_host_ring(const mesh_ctx *c, uint32_t slot) {
    const uint8_t *ext = c->mb + mesh_prog_ext(slot);
    mesh_impl_ring ring;
    ring.off = mesh_impl_ld_guarded(ext + MESH_IMPL_PX_INBOX_OFF);
    ring.cells = mesh_impl_ld_guarded(ext + MESH_IMPL_PX_INBOX_CELLS);
    ring.record_bytes = mesh_impl_record_bytes(c, slot);
    return ring;
}

MESH_IMPL_FN mesh_impl_ring mesh_impl_device_ring(mesh_impl_ring host) {
    uint32_t records = (128 + MESH_IMPL_CELL_BYTES * host.cells + 15) & ~15u;
    host.off += (records + host.cells * host.record_bytes + 63) & ~63u;
    return host;
}

MESH_IMPL_FN uint32_t mesh_impl_ring_len(const mesh_ctx *c, mesh_impl_ring ring) {
    uint32_t tail = mesh_rt_ld_relaxed(c->mb + ring.off + MESH_IMPL_PIPE_TAIL);
    int32_t len = (int32_t)(mesh_rt_ld_relaxed(c->mb + ring.off + MESH_IMPL_PIPE_HEAD) - tail);
    return len < 0 ? 0 : mesh_impl_min((uint32_t)len, ring.cells);
}

/* Claims the free cell at the head, or with `filled` the filled one at the tail. */
MESH_IMPL_FN mesh_impl_claim mesh_impl_ring_claim(const mesh_ctx *c, mesh_impl_ring ring, bool filled) {
    uint8_t *count = c->mb + ring.off + (filled ? MESH_IMPL_PIPE_TAIL : MESH_IMPL_PIPE_HEAD);
    uint32_t cells = ring.off + MESH_IMPL_PIPE_CELLS;
    uint32_t records = (cells + ring.cells * MESH_IMPL_CELL_BYTES + 15) & ~15u;
    for (;;) {
        uint32_t position = mesh_rt_ld_relaxed(count);
        uint32_t index = position & (ring.cells - 1), lap = position - index;
        uint32_t cell = cells + index * MESH_IMPL_CELL_BYTES;
        int32_t ahead = (int32_t)(mesh_rt_ld_acquire(c->mb + cell + MESH_IMPL_CELL_TURN) - (2 * lap + filled));
        if (ahead < 0) return (mesh_impl_claim){.record = MESH_PIPE_NONE};
        if (ahead == 0 && mesh_rt_atom_cas(count, position, position + 1) == position) {
            uint32_t next_turn = filled ? 2 * (lap + ring.cells) : 2 * lap + 1;
            return (mesh_impl_claim){(int32_t)(records + index * ring.record_bytes), position, cell, next_turn};
        }
    }
}

MESH_IMPL_FN uint32_t mesh_impl_gate(const mesh_ctx *c, uint32_t slot) {
    return mesh_rt_ld_acquire(c->mb + mesh_prog_ctl(slot) + MESH_IMPL_P_GATE);
}

MESH_IMPL_FN bool mesh_impl_feeds(const mesh_ctx *c, uint32_t slot) {
    uint32_t fed = mesh_rt_ld_acquire(c->mb + mesh_prog_ext(c->slot) + MESH_IMPL_PX_FEEDS) | 1u << c->slot;
    return slot < MESH_PROG_SLOTS && (fed >> slot & 1);
}

MESH_IMPL_FN void mesh_impl_push_end(const mesh_ctx *c, uint32_t slot) {
    mesh_impl_stat_add_release(c->mb + mesh_prog_ctl(slot) + MESH_IMPL_P_PUSHING, UINT32_MAX);
}

/* If this gets a cell, the push counts as in flight until mesh_impl_push_end. */
MESH_IMPL_FN mesh_impl_claim mesh_impl_push_begin(const mesh_ctx *c, uint32_t slot) {
    uint32_t gate = MESH_IMPL_GATE_ABSENT;
    if (mesh_impl_feeds(c, slot)) {
        if (!mesh_impl_present(c, slot)) return (mesh_impl_claim){.record = MESH_PIPE_GONE};
        gate = mesh_impl_gate(c, slot);
    }
    if (gate == MESH_IMPL_GATE_ABSENT) {
        mesh_rt_fault(c->ctl, MESH_FAULT_PIPE | slot << 8);
        return (mesh_impl_claim){.record = MESH_PIPE_NOT_CONNECTED};
    }
    mesh_impl_claim claim = {.record = MESH_PIPE_NONE};
    if (gate != MESH_IMPL_GATE_OPEN) return claim;

    /* The host shuts the gate and then reads the count, so one of the two sees the other. */
    mesh_impl_stat_add(c->mb + mesh_prog_ctl(slot) + MESH_IMPL_P_PUSHING, 1);
    mesh_rt_fence_sc();
    if (mesh_impl_gate(c, slot) == MESH_IMPL_GATE_OPEN) {
        mesh_impl_ring ring = mesh_impl_device_ring(mesh_impl_host_ring(c, slot));
        claim = mesh_impl_ring_claim(c, ring, false);
        if (claim.record > 0) return claim;
        mesh_impl_stat_add(c->mb + ring.off + MESH_IMPL_PIPE_FULL, 1);
    }
    mesh_impl_push_end(c, slot);
    return claim;
}

MESH_IMPL_FN mesh_impl_claim mesh_impl_pop_begin(const mesh_ctx *c) {
    if (mesh_impl_gate(c, c->slot) == MESH_IMPL_GATE_ABSENT) return (mesh_impl_claim){.record = MESH_PIPE_NOT_CONNECTED};
    mesh_impl_ring host = mesh_impl_host_ring(c, c->slot), device = mesh_impl_device_ring(host);
    uint32_t from_host = mesh_impl_ring_len(c, host);
    bool device_first = from_host == 0 || mesh_impl_ring_len(c, device) > from_host;
    mesh_impl_claim claim = mesh_impl_ring_claim(c, device_first ? device : host, true);
    if (claim.record <= 0) claim = mesh_impl_ring_claim(c, device_first ? host : device, true);
    if (claim.record <= 0) mesh_impl_stat_add(c->mb + host.off + MESH_IMPL_PIPE_EMPTY, 1);
    return claim;
}

MESH_IMPL_FN uint32_t mesh_impl_checksum_term(uint32_t word, uint32_t index) {
    uint32_t x = (word + index * MESH_IMPL_CHECKSUM_STEP) * MESH_IMPL_CHECKSUM_MIX;
    return x ^ x >> 15;
}

/** Sends one record to a slot's inbox. It claims a cell, has every lane call `fill` on it, and
 * publishes it. Bytes that `fill` leaves alone keep an earlier record's contents.
 * Callers: all 32 lanes of a warp, with the same `slot`: the program's own, or one that it `feeds`.
 * Result: the same in every lane. `MESH_PIPE_OK`; `MESH_PIPE_NONE` if the ring is full;
 * `MESH_PIPE_GONE` if the consumer is unloaded or failed; or `MESH_PIPE_NOT_CONNECTED` and
 * `MESH_FAULT_PIPE`. Only with the first has `fill` run.
 * Memory: the warp that pops the record sees all that this warp did up to the end of `fill`. */
MESH_IMPL_FN int32_t mesh_ctx_push_with(const mesh_ctx *c, uint32_t slot, mesh_ctx_record_fn fill, void *user) {
    mesh_impl_claim claim = {0};
    if (mesh_impl_lane_here() == 0) claim = mesh_impl_push_begin(c, slot);
    int32_t record = (int32_t)mesh_rt_shfl_idx((uint32_t)claim.record, 0);
    if (record <= 0) return record;

    mesh_rt_warp_sync();
    mesh_view rec = {c->mb + record, mesh_impl_record_bytes(c, slot), c->ctl};
    fill(rec, user);
    mesh_rt_warp_sync();
    uint32_t sum = 0;
#ifdef __NVPTX__
    /* Most records have no more words than a warp has lanes, and so need no loop. */
    uint32_t lane = mesh_impl_lane_here();
    if (lane < rec.len / 4) sum = mesh_impl_checksum_term(MESH_IMPL_PAYLOAD(u32, rec.base + 4 * lane), lane);
    for (uint32_t i = lane + 32; i < rec.len / 4; i += 32) sum += mesh_impl_checksum_term(MESH_IMPL_PAYLOAD(u32, rec.base + 4 * i), i);
    sum = mesh_rt_warp_reduce_u32(sum, mesh_rt_add_u32);
    /* The checksum's reads, too, must come before the cell's next use. */
    mesh_rt_warp_sync();
#else
    /* On the system's threads, six more meetings of the warp would cost more than the largest record. */
    for (uint32_t i = 0; c->lane == 0 && i < rec.len / 4; i++) sum += mesh_impl_checksum_term(MESH_IMPL_PAYLOAD(u32, rec.base + 4 * i), i);
#endif
    if (mesh_impl_lane_here() == 0) {
        MESH_IMPL_PAYLOAD(u32, c->mb + claim.cell + MESH_IMPL_CELL_CHECKSUM) = sum + mesh_impl_checksum_term(claim.position, UINT32_MAX);
        mesh_rt_st_release(c->mb + claim.cell + MESH_IMPL_CELL_TURN, claim.next_turn);
        mesh_impl_push_end(c, slot);
    }
    return MESH_PIPE_OK;
}

/** Receives one record from the program's own inbox, trying the fuller ring first. Every lane calls
 * `read` on it, and then the cell is free again: copy out what you need.
 * Callers: all 32 lanes of a warp.
 * Result: the same in every lane. `MESH_PIPE_OK`; `MESH_PIPE_NONE` if the inbox is empty; or
 * `MESH_PIPE_NOT_CONNECTED` without an inbox. Only with the first has `read` run.
 * Memory: every lane sees all that the producer did before it published the record. */
MESH_IMPL_FN int32_t mesh_ctx_pop_with(const mesh_ctx *c, mesh_ctx_record_fn read, void *user) {
    mesh_impl_claim claim = {0};
    if (mesh_impl_lane_here() == 0) claim = mesh_impl_pop_begin(c);
    int32_t record = (int32_t)mesh_rt_shfl_idx((uint32_t)claim.record, 0);
    if (record <= 0) return record;

    mesh_rt_warp_sync();
    read((mesh_view){c->mb + record, mesh_impl_record_bytes(c, c->slot), c->ctl}, user);
    mesh_rt_warp_sync();
    if (mesh_impl_lane_here() == 0) mesh_rt_st_release(c->mb + claim.cell + MESH_IMPL_CELL_TURN, claim.next_turn);
    return MESH_PIPE_OK;
}

/* An upgrade may move the inbox meanwhile, which it does under the entry's seqlock. The loads acquire, since a fence
 * would also order this thread with the warps that push and pop, and so hide their races. */
MESH_IMPL_FN uint32_t mesh_impl_inbox_measure(const mesh_ctx *c, uint32_t slot, bool room) {
    const uint8_t *entry = c->mb + mesh_prog_entry(slot), *ext = c->mb + mesh_prog_ext(slot);
    for (;;) {
        uint32_t generation = mesh_impl_read_begin(entry), gate = mesh_impl_gate(c, slot);
        if (gate == MESH_IMPL_GATE_ABSENT) return UINT32_MAX;
        mesh_impl_ring host;
        host.off = mesh_rt_ld_acquire(ext + MESH_IMPL_PX_INBOX_OFF);
        host.cells = mesh_rt_ld_acquire(ext + MESH_IMPL_PX_INBOX_CELLS);
        host.record_bytes = mesh_rt_ld_acquire(ext + MESH_IMPL_PX_INBOX_RECORD);
        if (mesh_impl_read_torn(entry, generation)) continue;

        uint32_t n = mesh_impl_ring_len(c, mesh_impl_device_ring(host));
        if (room) n = gate == MESH_IMPL_GATE_OPEN ? host.cells - n : 0;
        else n += mesh_impl_ring_len(c, host);
        if (!mesh_impl_read_torn(entry, generation)) return n;
    }
}

MESH_IMPL_FN bool mesh_impl_pipe_measure(const mesh_ctx *c, uint32_t slot, bool room, uint32_t *out) {
    uint32_t n = UINT32_MAX;
    if (c->lane == 0 && mesh_impl_feeds(c, slot) && mesh_impl_present(c, slot)) n = mesh_impl_inbox_measure(c, slot, room);
    n = mesh_rt_shfl_idx(n, 0);
    if (n == UINT32_MAX) return false;
    *out = n;
    return true;
}

/** How many more records programs can push to an inbox, or how many wait in both its rings. While
 * others push or pop this is an estimate, so still check what your own push or pop answers.
 * Callers: all 32 lanes of a warp, with the same `slot`.
 * Result: in every lane, true with the number in `*out`; false unless the slot has an inbox that
 * this program owns or feeds.
 * Memory: orders nothing. */
MESH_IMPL_FN bool mesh_ctx_pipe_free(const mesh_ctx *c, uint32_t slot, uint32_t *out) { return mesh_impl_pipe_measure(c, slot, true, out); }
MESH_IMPL_FN bool mesh_ctx_pipe_len(const mesh_ctx *c, uint32_t slot, uint32_t *out) { return mesh_impl_pipe_measure(c, slot, false, out); }

#endif
