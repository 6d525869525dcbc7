/* How the table of all orders is shared among a GPU's threads.

   A block takes a strip of neighbouring columns, one in each of its lanes. The orders are cut into
   segments, so that a table of few columns still fills the GPU, and a thread takes one segment of
   one lane.

   Narrow strips are written slowly. So where a few columns are long, the orders are first cut into
   parts, and a block takes one part of a wider strip. It finds its start by crossing the parts
   above it, which costs arithmetic but no wait for another block.

   Memory is written in sectors of two elements, and a sector that two warps share costs several
   whole ones. So a strip is at most a warp wide, and where a row can start in the middle of a
   sector, each strip shares its last column with the next strip, and writes only the sectors that
   lie within it. */
#ifndef EXTRANGE_CUDA_LEGENDRE_GRID_H
#define EXTRANGE_CUDA_LEGENDRE_GRID_H

enum { ERI_ORDERS_THREADS = 256, ERI_SECTOR_BYTES = 32 };

struct eri_strip {
    int lanes, segments; /* their product is the block's size */
    int parts;           /* the blocks that share a strip */
    int overlap;         /* columns shared with the next strip: 0 or 1 */
};

#endif
