/* Elementary functions from the four basic operations, good to about 3e-16.

   Unlike a system's math library they round alike on every platform, and they have no branches
   or calls, so they work on two wheels at once. The polynomials are Chebyshev fits. */
#ifndef VD_ELEMENTARY_H
#define VD_ELEMENTARY_H

#include <math.h>
#include <stdint.h>

#ifdef __GNUC__
#define VD_INLINE static inline __attribute__((always_inline, unused))
#else
#define VD_INLINE static inline
#endif

VD_INLINE double choose(int condition, double a, double b) { return condition ? a : b; }
VD_INLINE double smaller(double a, double b) { return a < b ? a : b; }
VD_INLINE double larger(double a, double b) { return a > b ? a : b; }
VD_INLINE double magnitude(double x) { return fabs(x); }
VD_INLINE double sign(double x) { return (x > 0) - (x < 0); }

/* Two lanes need GCC's vector types, and arithmetic that rounds each result to a double.
   Without them, or with VD_NO_LANES, the kernel is plain C99. */
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__aarch64__)) &&                          \
    !defined(__FAST_MATH__) && !defined(VD_NO_LANES)
#define VD_LANES

typedef double Lanes __attribute__((vector_size(16)));
typedef int64_t Flags __attribute__((vector_size(16)));

VD_INLINE Lanes choose2(Flags condition, Lanes a, Lanes b) {
    return (Lanes)((condition & (Flags)a) | (~condition & (Flags)b));
}
VD_INLINE Lanes smaller2(Lanes a, Lanes b) { return choose2(a < b, a, b); }
VD_INLINE Lanes larger2(Lanes a, Lanes b) { return choose2(a > b, a, b); }
VD_INLINE Lanes magnitude2(Lanes x) { return (Lanes)((Flags)x & 0x7fffffffffffffffLL); }
VD_INLINE Lanes sqrt2(Lanes x) { return (Lanes){sqrt(x[0]), sqrt(x[1])}; }

/* Adding 1.5 * 2^52 leaves no room for a fraction. */
VD_INLINE Lanes nearest2(Lanes x) { return (x + 6755399441055744.0) - 6755399441055744.0; }
VD_INLINE double nearest(double x) { return (x + 6755399441055744.0) - 6755399441055744.0; }

#define Real Lanes
#define NAMED(name) name##2
#define EVERY(value) ((Lanes){value, value})
#include "trigonometry.h"
#undef Real
#undef NAMED
#undef EVERY
#else
#define nearest rint
#endif

#define Real double
#define NAMED(name) name
#define EVERY(value) value
#include "trigonometry.h"
#undef Real
#undef NAMED
#undef EVERY

VD_INLINE double vd_floor(double x) { return nearest(x) - choose(nearest(x) > x, 1, 0); }
VD_INLINE double vd_ceil(double x) { return nearest(x) + choose(nearest(x) < x, 1, 0); }
VD_INLINE double vd_tan(double x) { return vd_sin(x) / vd_cos(x); }

/* Beyond 700 either way, and for NaN, it keeps the value that it has there. */
VD_INLINE double vd_exp(double x) {
    static const double c[] = {0.5000000000000001,     0.16666666666666669,
                               0.04166666666662413,    0.008333333333330042,
                               0.001388888891721459,   0.0001984126986312294,
                               2.4801521294598158e-05, 2.7557268371879477e-06,
                               2.7620089090497736e-07, 2.510042223075492e-08};
    const double within = larger(smaller(x, 700), -700), k = nearest(within * 1.4426950408889634);
    const double r = (within - k * 0.6931471803691238) - k * 1.9082149292705877e-10;
    const double r4 = (r * r) * (r * r), series = eight_terms(c, r) + (c[8] + c[9] * r) * (r4 * r4);
    const union {
        unsigned long long bits;
        double value;
    } power_of_two = {(unsigned long long)((long long)k + 1023) << 52};
    return (1 + (r + (r * r) * series)) * power_of_two.value;
}

#endif
