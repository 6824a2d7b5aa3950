/* Besides giving the words, this file holds the tables to the public enums: it does not compile if
 * a constant lacks a row, or a row is out of order. */
#include "plan/names.h"

#include "plan/filters.h"
#include "plan/fits.h"

#ifdef _MSC_VER
#pragma warning(error : 4062)
#else
#pragma GCC diagnostic error "-Wswitch"
#endif

#define FILTER_IN_ORDER(id, ...) &&(int)YF_FILTER_ROW_##id == YF_FILTER_##id
#define FIT_IN_ORDER(id, ...) &&(int)YF_FIT_ROW_##id == YF_FIT_##id
_Static_assert(true YF_FILTERS(FILTER_IN_ORDER), "the rows of YF_FILTERS follow yf_filter");
_Static_assert(true YF_FITS(FIT_IN_ORDER), "the rows of YF_FITS follow yf_fit");
_Static_assert(YF_DTYPE_U8 == 0 && YF_DTYPE_I8 == 1 && YF_DTYPE_F16 == 2 && YF_DTYPE_BF16 == 3 &&
                   YF_DTYPE_F32 == 4 && YF_DTYPE_U16 == 5 && YF_DTYPE_U32 == 6,
               "pass.h repeats yf_dtype for the kernels, in this order");

#define FILTER_NAME(id, name, ...) \
    case YF_FILTER_##id:           \
        return name;

const char *yf_filter_name(int32_t filter)
{
    switch ((yf_filter)filter) {
    case YF_FILTER_DEFAULT:
        return "default";
        YF_FILTERS(FILTER_NAME)
    }
    return NULL;
}

#define FIT_NAME(id, name, ...) \
    case YF_FIT_##id:           \
        return name;

const char *yf_fit_name(int32_t fit)
{
    switch ((yf_fit)fit) {
        YF_FITS(FIT_NAME)
    }
    return NULL;
}
