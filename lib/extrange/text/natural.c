#include "natural.h"

#include <stddef.h>
#include <string.h>

void eri_natural_set(struct eri_natural *n, uint64_t value)
{
    n->count = value != 0;
    n->limbs[0] = value;
}

void eri_natural_copy(struct eri_natural *to, const struct eri_natural *from)
{
    to->count = from->count;
    memcpy(to->limbs, from->limbs, (size_t)from->count * sizeof *from->limbs);
}

int eri_natural_bits(const struct eri_natural *n)
{
    return 64 * n->count - __builtin_clzll(n->limbs[n->count - 1]);
}

int eri_natural_trailing_zeros(const struct eri_natural *n)
{
    int i = 0;
    while (n->limbs[i] == 0)
        i++;
    return 64 * i + __builtin_ctzll(n->limbs[i]);
}

void eri_natural_mul_add(struct eri_natural *n, uint64_t factor, uint64_t addend)
{
    uint64_t carry = addend;
    for (int i = 0; i < n->count; i++) {
        const eri_u128 product = (eri_u128)n->limbs[i] * factor + carry;
        n->limbs[i] = (uint64_t)product;
        carry = (uint64_t)(product >> 64);
    }
    if (carry != 0)
        n->limbs[n->count++] = carry;
}

uint64_t eri_natural_divide(struct eri_natural *n, uint64_t divisor)
{
    uint64_t remainder = 0;
    for (int i = n->count - 1; i >= 0; i--) {
        const eri_u128 part = (eri_u128)remainder << 64 | n->limbs[i];
        n->limbs[i] = (uint64_t)(part / divisor);
        remainder = (uint64_t)part - n->limbs[i] * divisor;
    }
    if (n->count > 0 && n->limbs[n->count - 1] == 0)
        n->count--;
    return remainder;
}

static uint64_t limb_or_zero(const struct eri_natural *n, int64_t index)
{
    return index >= 0 && index < n->count ? n->limbs[index] : 0;
}

uint64_t eri_natural_window(const struct eri_natural *n, int64_t position)
{
    const int64_t offset = position & 63, index = (position - offset) / 64;
    return (uint64_t)(((eri_u128)limb_or_zero(n, index + 1) << 64 | limb_or_zero(n, index)) >>
                      offset);
}

int eri_natural_mul_top(struct eri_natural *out, const struct eri_natural *a,
                        const struct eri_natural *b, int limbs)
{
    uint64_t product[2 * ERI_MAX_LIMBS];
    int count = a->count + b->count;
    memset(product, 0, (size_t)count * sizeof *product);
    for (int i = 0; i < a->count; i++) {
        uint64_t carry = 0;
        for (int j = 0; j < b->count; j++) {
            const eri_u128 sum = (eri_u128)a->limbs[i] * b->limbs[j] + product[i + j] + carry;
            product[i + j] = (uint64_t)sum;
            carry = (uint64_t)(sum >> 64);
        }
        product[i + b->count] = carry;
    }
    while (count > 0 && product[count - 1] == 0)
        count--;
    const int dropped = count > limbs ? count - limbs : 0;
    out->count = count - dropped;
    memcpy(out->limbs, product + dropped, (size_t)out->count * sizeof *product);
    return 64 * dropped;
}
