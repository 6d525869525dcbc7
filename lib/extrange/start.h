/* The host's first-use hook, and dispatch to the instruction set that it picks. */
#ifndef EXTRANGE_START_H
#define EXTRANGE_START_H

enum eri_isa { ERI_PORTABLE, ERI_AVX2, ERI_AVX512, ERI_ISA_COUNT };

/* Every exported function starts here. It cannot fail and calls no CUDA. */
enum eri_isa eri_start(void);

/* The sources in cpu/ are compiled once for each instruction set, and define their objects as
   ERI_THIS_ISA(name). Their header says ERI_DECLARE_PER_ISA(type, name), and ERI_PICK(name) runs
   the hook and gives the address of the one to use. */
#define ERI_PASTE_(name, suffix) name##_##suffix
#define ERI_PASTE(name, suffix) ERI_PASTE_(name, suffix)
#define ERI_THIS_ISA(name) ERI_PASTE(name, ERI_ISA_SUFFIX)

#ifdef __x86_64__
#define ERI_DECLARE_PER_ISA(type, name) \
    extern const type name##_portable, name##_avx2, name##_avx512
#define ERI_PICK(name)                                                                            \
    __extension__({                                                                               \
        const enum eri_isa isa_ = eri_start();                                                    \
        isa_ == ERI_AVX512 ? &name##_avx512 : isa_ == ERI_AVX2 ? &name##_avx2 : &name##_portable; \
    })
#else
#define ERI_DECLARE_PER_ISA(type, name) extern const type name##_portable
#define ERI_PICK(name) (eri_start(), &name##_portable)
#endif

#endif
