/* Each module is compiled to PTX once, and becomes a variant here: its traits are written into the
 * text, and on a side that lies in surfaces each load or store is rewritten to use the surface. The
 * driver compiles the result, or finds it in its cache. */
#include "gpu/cuda/ptx.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/cuda/abbreviations.h"
#include "gpu/cuda/texels.h"

#define YF_MODULE(name, ...) extern const char yf_ptx_##name[];
#include "modules.inc"
#undef YF_MODULE

/* A string that is being built. While `bytes` is NULL, only its length is counted. */
typedef struct ptx_text {
    char *bytes;
    size_t length, capacity;
} ptx_text;

YF_PRINTF(2, 3) static void add(ptx_text *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    out->length +=
        (size_t)vsnprintf(out->bytes ? out->bytes + out->length : NULL,
                          out->bytes ? out->capacity - out->length : 0, format, arguments);
    va_end(arguments);
}

/* `access` is a load or a store as dialect/ptx.h writes them:
 *
 *     @p ld.global.nc.u8 R1,[D2];
 *     st.global.v2.u32 [D2],{R1,R3};
 *
 * It keeps its width, whatever the texels: stores of single texels take twice as long. A load may
 * also be from a table, whose address has no mark. */
static void add_surface_access(ptx_text *out, const char *access)
{
    const bool is_store = access[0] == 's', is_conditional = access[0] == '@';
    const char *type = strstr(access, ".u"), *gap = strchr(type, ' ');
    const char *open = strchr(type, '['), *close = strchr(open, ']');
    const char *words = is_store ? close + 2 : gap + 1;
    const int words_length = (int)(is_store ? strchr(close, ';') - words : open - 1 - words);
    char shape[16];
    snprintf(shape, sizeof shape, "%.*s.b%.*s", type[-2] == 'v' ? 3 : 0, type - 3,
             (int)(gap - type - 2), type + 2);
    add(out,
        "{.reg .b64 a,s;.reg .b32 x,y;.reg .pred t,g;mov.b64 a,%.*s;cvt.u32.u64 x,a;"
        "and.b32 x,x,%d;bfe.u64 s,a,%d,%d;cvt.u32.u64 y,s;bfe.u64 s,a,%d,%d;",
        (int)(close - open - 1), open + 1, (1 << YF_TEXEL_ROW_BIT) - 1, YF_TEXEL_ROW_BIT,
        YF_SURFACE_BIT - YF_TEXEL_ROW_BIT, YF_SURFACE_BIT, YF_TEXEL_MARK_BIT - YF_SURFACE_BIT);
    if (is_store) {
        add(out, "sust.b.2d%s.zero [s,{x,y}],%.*s;}", shape, words_length, words);
        return;
    }
    add(out,
        "setp.ge%s.u64 t|g,a,%#llx%s;@t suld.b.2d%s.zero %.*s,[s,{x,y}];@g ld.global.nc%s "
        "%.*s,[a];}",
        is_conditional ? ".and" : "", 1ULL << YF_TEXEL_MARK_BIT, is_conditional ? ",p" : "", shape,
        words_length, words, shape, words_length, words);
}

static bool begins(const char *at, const char *start) { return !strncmp(at, start, strlen(start)); }

static void add_module(ptx_text *out, const char *ptx, int surfaces)
{
    const char *rest = ptx;
    for (const char *at = rest; surfaces && *at; at++) {
        const bool is_hint = begins(at, "prefetch.");
        const bool reads = is_hint || begins(at, "ld.global") || begins(at, "@p ld.global");
        if (surfaces & (reads ? YF_SRC_SURFACES : begins(at, "st.global") ? YF_DST_SURFACES : 0)) {
            add(out, "%.*s", (int)(at - rest), rest);
            rest = strchr(at, ';') + 1;
            if (!is_hint)
                add_surface_access(out, at);
            at = rest - 1;
        }
    }
    add(out, "%s", rest);
}

/* Returns an embedded module without its abbreviations, or NULL if there is no memory for it. */
static char *spell_out(const char *module)
{
    size_t length = 0;
    for (const uint8_t *at = (const uint8_t *)module; *at; at++)
        length += *at < 128 ? 1 : strlen(yf_ptx_pieces[*at - 128]);
    char *text = calloc(length + 1, 1), *end = text;
    for (const uint8_t *at = (const uint8_t *)module; text && *at; at++) {
        if (*at < 128)
            *end++ = (char)*at;
        else
            for (const char *piece = yf_ptx_pieces[*at - 128]; *piece; piece++)
                *end++ = *piece;
    }
    return text;
}

yf_status yf_make_ptx(const yf_driver_api *driver, yf_variant variant, int surfaces, char **ptx,
                      yf_error *error)
{
    (void)driver;
    static const char *const modules[YF_MODULES] = {
#define YF_MODULE(name, ...) yf_ptx_##name,
#include "modules.inc"
#undef YF_MODULE
    };
    char *text = spell_out(modules[variant / YF_TRAITS]);
    ptx_text size = {0};
    if (text)
        add_module(&size, text, surfaces);
    *ptx = text ? malloc(size.length + 1) : NULL;
    if (*ptx)
        add_module(&(ptx_text){*ptx, .capacity = size.length + 1}, text, surfaces);
    free(text);
    if (!*ptx)
        return yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory for a kernel's text");
    for (char *at = *ptx; (at = strstr(at, YF_TRAITS_MARK));) {
        at += strlen(YF_TRAITS_MARK);
        for (int shift = 8; shift >= 0; shift -= 4)
            *at++ = "0123456789abcdef"[variant % YF_TRAITS >> shift & 15];
    }
    return YF_OK;
}
