/* The context, and everything that a task does through it. */
#ifndef MESH_RT_CTX_H
#define MESH_RT_CTX_H

#include "mesh/rt/ctx_grid.h"
#include "mesh/rt/ctx_host.h"
#include "mesh/rt/ctx_node.h"
#include "mesh/rt/ctx_peers.h"
#include "mesh/rt/ctx_pipes.h"

#endif
