/* A batch of 1F1 keeps LANES series in flight and adds a block to all of them in one loop, which
   the compiler vectorises. A lane that finishes takes the next element, so series of unequal length
   waste nothing. Each lane does the scalar function's operations, and gets its bits. */
#include "series.h"

#include <extrange/internal/series.h>

enum { LANES = 16 };

struct lanes {
    _Alignas(64) double ax[LANES];
    double ax_low[LANES], b[LANES], x[LANES];
    double k[LANES], term[LANES], sum[LANES];
    double pause[LANES]; /* infinite for a short series */
    int64_t exp[LANES];
    size_t element[LANES];
    eri_peak peak[LANES];
};

struct queue {
    er_t *out;
    const double *a, *b, *x;
    size_t next, n;
    double asked, tolerance;
};

ERI_SERIES_STEP eri_kummer series_in(const struct lanes *lanes, int i)
{
    return (eri_kummer){lanes->ax[i], lanes->ax_low[i], lanes->b[i], lanes->x[i]};
}

ERI_SERIES_STEP eri_partial partial_in(const struct lanes *lanes, int i)
{
    return (eri_partial){lanes->k[i], lanes->term[i], lanes->sum[i], lanes->exp[i]};
}

ERI_SERIES_STEP void set_partial(struct lanes *lanes, int i, eri_partial s)
{
    lanes->k[i] = s.k;
    lanes->term[i] = s.term;
    lanes->sum[i] = s.sum;
    lanes->exp[i] = s.exp;
}

/* For an element that is no short series. Starts it in lane i if it needs blocks, and otherwise
   settles it and returns false. */
ERI_SERIES_RARE bool load_peak(struct lanes *lanes, int i, const struct queue *queue,
                               size_t element)
{
    const double a = queue->a[element], b = queue->b[element], x = queue->x[element];
    if (!eri_hyp1f1_has_peak(a, b, x)) {
        queue->out[element] = ERI_THIS_ISA(eri_series_ops).hyp1f1(a, b, x, queue->asked);
        return false;
    }
    queue->out[element] = eri_hyp1f1_expanded(a, b, x, queue->tolerance);
    if (!er_isnan(queue->out[element]))
        return false;
    const eri_series series = eri_hyp1f1_series(a, b, x);
    set_partial(lanes, i, eri_peak_start(&lanes->peak[i], &series));
    lanes->pause[i] = lanes->peak[i].pause;
    return true;
}

/* Gives lane i the next element that blocks can sum, and settles the others on the way. Returns
   false if none is left. */
ERI_SERIES_STEP bool load(struct lanes *lanes, int i, struct queue *queue)
{
    while (queue->next < queue->n) {
        const size_t element = queue->next++;
        const double a = queue->a[element], b = queue->b[element], x = queue->x[element];
        eri_kummer series;
        if (__builtin_expect(eri_hyp1f1_start(&series, a, b, x), 1)) {
            set_partial(lanes, i, eri_first_term());
            lanes->pause[i] = HUGE_VAL;
        } else if (!load_peak(lanes, i, queue, element)) {
            continue;
        }
        lanes->element[i] = element;
        lanes->ax[i] = series.ax;
        lanes->ax_low[i] = series.ax_low;
        lanes->b[i] = series.b;
        lanes->x[i] = series.x;
        return true;
    }
    return false;
}

ERI_SERIES_RARE bool check_peak(struct lanes *lanes, int i, const struct queue *queue)
{
    const size_t element = lanes->element[i];
    const eri_series series =
        eri_hyp1f1_series(queue->a[element], queue->b[element], queue->x[element]);
    eri_partial s = partial_in(lanes, i);
    const bool complete = eri_peak_check(&lanes->peak[i], &series, &s);
    set_partial(lanes, i, s);
    lanes->pause[i] = lanes->peak[i].pause;
    return complete;
}

/* For a lane that has stopped. */
ERI_SERIES_STEP bool is_complete(struct lanes *lanes, int i, const struct queue *queue)
{
    return !ERI_RARE(lanes->pause[i] != HUGE_VAL) || check_peak(lanes, i, queue);
}

ERI_SERIES_STEP void store(const struct lanes *lanes, int i, const struct queue *queue)
{
    const size_t element = lanes->element[i];
    const er_t sum = eri_make(lanes->sum[i], lanes->exp[i]);
    queue->out[element] = eri_hyp1f1_finish(sum, queue->x[element]);
}

/* Returns 1 if the series has ended or reached its pause. The latter is a sign bit, as in
   eri_tail_fits. */
ERI_SERIES_STEP uint64_t add_block(struct lanes *lanes, int i, double tolerance)
{
    eri_partial s = partial_in(lanes, i);
    const uint64_t ended = eri_hyp1f1_block(&s, series_in(lanes, i), tolerance);
    set_partial(lanes, i, s);
    return ended | ~eri_bits(s.k - lanes->pause[i]) >> 63;
}

/* Returns a bit for each lane that has stopped. */
static uint64_t add_blocks(struct lanes *lanes, double tolerance)
{
    static const uint64_t bit[LANES] = {0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                        0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
    uint64_t stopped = 0;
    for (int i = 0; i < LANES; i++)
        stopped |= bit[i] & -add_block(lanes, i, tolerance);
    return stopped;
}

static void finish_alone(struct lanes *lanes, int i, const struct queue *queue)
{
    while (!add_block(lanes, i, queue->tolerance) || !is_complete(lanes, i, queue))
        continue;
    store(lanes, i, queue);
}

void ERI_THIS_ISA(eri_hyp1f1_in_lanes)(er_t *out, const double *a, const double *b, const double *x,
                                       size_t n, double tolerance)
{
    struct queue queue = {out, a, b, x, 0, n, tolerance, eri_useful_tolerance(tolerance)};
    struct lanes lanes;
    const uint64_t all = (UINT64_C(1) << LANES) - 1;
    uint64_t busy = 0;
    for (int i = 0; i < LANES && load(&lanes, i, &queue); i++)
        busy |= UINT64_C(1) << i;

    while (busy == all) {
        for (uint64_t done = add_blocks(&lanes, queue.tolerance); done != 0; done &= done - 1) {
            const int i = __builtin_ctzll(done);
            if (!is_complete(&lanes, i, &queue))
                continue;
            store(&lanes, i, &queue);
            if (!load(&lanes, i, &queue))
                busy &= ~(UINT64_C(1) << i);
        }
    }
    for (; busy != 0; busy &= busy - 1)
        finish_alone(&lanes, __builtin_ctzll(busy), &queue);
}
