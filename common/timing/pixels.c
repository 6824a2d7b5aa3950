#include "pixels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The shape and the addresses of one component of an image. */
struct grid {
    uint8_t *data;
    ptrdiff_t pitch, step;
    int width, height, shift;
};

static struct grid component_grid(const yf_image *image, int index)
{
    const yf_format_info *info = yf_format_describe(image->format);
    const yf_component *c = &info->component[index];
    const bool is_chroma = index == 1 || index == 2;
    return (struct grid){
        .data = plane_data(image, c->plane) + c->offset,
        .pitch = plane_pitch(image, c->plane),
        .step = c->step,
        .width = c->step ? image->width >> (is_chroma ? info->chroma_shift_x : 0) : 0,
        .height = image->height >> (is_chroma ? info->chroma_shift_y : 0),
        .shift = c->shift,
    };
}

/* Image `index` of a stack whose bytes were copied to `data`. */
static yf_image image_in(struct stack stack, const uint8_t *data, int index)
{
    stack.data = (uint8_t *)data;
    return stack_image(&stack, index);
}

static uint8_t *host_buffer(struct scene *scene, size_t bytes)
{
    uint8_t *buffer = calloc(1, bytes);
    if (!buffer)
        scene_fail(scene, "out of memory");
    return buffer;
}

bool fill_with_noise(struct scene *scene)
{
    /* Each source is another stretch of the same noise. */
    const struct stack *sources = &scene->sources;
    const size_t words = sources->stride / sizeof(uint32_t) + sources->count;
    uint32_t *noise = (uint32_t *)host_buffer(scene, words * sizeof *noise);
    if (!noise)
        return false;
    uint64_t state = 1;
    for (size_t i = 0; i < words; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        noise[i] = state >> 32;
    }
    bool ok = true;
    for (int i = 0; ok && i < sources->count; i++)
        ok = scene_copy(scene, sources->data + i * sources->stride, noise + i, sources->stride);
    free(noise);
    return ok;
}

/* A triangle wave from -32 to 32, with a period of 1 << 16. */
static int ramp(int phase) { return (abs((phase & 0xffff) - 0x8000) >> 9) - 32; }

static void draw_ramps(const yf_image *image, int seed)
{
    const yf_format_info *info = yf_format_describe(image->format);
    for (int c = 0; c < 3; c++) {
        const struct grid g = component_grid(image, c);
        const int across = ((7 - 2 * c) << 16) / g.width, down = ((2 + c) << 16) / g.height;
        const int halve = info->model == YF_MODEL_YUV && c > 0; /* to stay inside the gamut */
        for (int y = 0; y < g.height; y++) {
            const int base = 128 + (ramp(y * down + seed * 9001) >> halve);
            /* A deep sample gets its top byte. */
            uint8_t *row = g.data + y * g.pitch + (info->depth > 8);
            for (int x = 0; x < g.width; x++)
                row[x * g.step] = base + (ramp(x * across + seed * 5003) >> halve);
        }
    }
}

bool fill_with_ramps(struct scene *scene)
{
    const struct stack *sources = &scene->sources;
    uint8_t *buffer = host_buffer(scene, sources->stride);
    if (!buffer)
        return false;
    const yf_image image = image_in(*sources, buffer, 0);
    bool ok = true;
    for (int i = 0; ok && i < scene->work->frames; i++) {
        draw_ramps(&image, i);
        ok = scene_copy(scene, sources->data + i * sources->stride, buffer, sources->stride);
    }
    free(buffer);
    return ok;
}

bool spoil_outputs(struct scene *scene)
{
    const struct stack *outputs = &scene->outputs;
    uint8_t *buffer = host_buffer(scene, outputs->stride);
    if (!buffer)
        return false;
    memset(buffer, 0xee, outputs->stride);
    bool ok = true;
    for (int i = 0; ok && i < outputs->count; i++)
        ok = scene_copy(scene, outputs->data + i * outputs->stride, buffer, outputs->stride);
    free(buffer);
    return ok;
}

uint8_t *download_outputs(struct scene *scene)
{
    const size_t bytes = scene->outputs.count * scene->outputs.stride;
    uint8_t *buffer = host_buffer(scene, bytes);
    if (buffer && !scene_copy(scene, buffer, scene->outputs.data, bytes)) {
        free(buffer);
        return NULL;
    }
    return buffer;
}

/* Infinities and NaNs come out as values over 65504, which fail any comparison here. */
static float from_half(uint16_t half)
{
    const uint32_t bits = (uint32_t)(half & 0x8000) << 16 | (uint32_t)(half & 0x7fff) << 13;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value * 0x1p112F;
}

static inline float load(const uint8_t *sample, yf_dtype dtype, int shift)
{
    switch (dtype) {
    case YF_DTYPE_F32:
        return *(const float *)sample;
    case YF_DTYPE_F16:
        return from_half(*(const uint16_t *)sample);
    case YF_DTYPE_U16:
        return (float)(*(const uint16_t *)sample >> shift);
    default:
        return *sample;
    }
}

static bool is_float(const yf_format_info *info)
{
    return info->dtype == YF_DTYPE_F16 || info->dtype == YF_DTYPE_F32;
}

static struct difference difference_of(const struct scene *scene, const uint8_t *ours,
                                       const uint8_t *theirs)
{
    const yf_format_info *info = yf_format_describe(scene->work->dst.format);
    double sum = 0, largest = 0, samples = 0;
    for (int i = 0; i < scene->outputs.count; i++) {
        const yf_image first = image_in(scene->outputs, ours, i);
        const yf_image second = image_in(scene->outputs, theirs, i);
        for (int c = 0; c < (info->has_alpha ? 4 : 3); c++) {
            const struct grid a = component_grid(&first, c), b = component_grid(&second, c);
            const double unit =
                is_float(info) ? 255 / scene_channel(scene, c).gain : ldexp(1, 8 - info->depth);
            for (ptrdiff_t y = 0; y < a.height; y++) {
                float row_sum = 0, row_largest = 0;
                for (ptrdiff_t x = 0, at = y * a.pitch; x < a.width; x++, at += a.step) {
                    const float gap = fabsf(load(a.data + at, info->dtype, a.shift) -
                                            load(b.data + at, info->dtype, b.shift));
                    row_sum += gap;
                    row_largest = gap > row_largest ? gap : row_largest;
                }
                sum += row_sum * unit;
                largest = fmax(largest, isnan(row_sum) ? INFINITY : row_largest * unit);
            }
            samples += (double)a.width * a.height;
        }
    }
    return (struct difference){isnan(sum) ? INFINITY : sum / samples, largest};
}

bool compare_outputs(struct scene *scene, const uint8_t *expected, struct difference *difference)
{
    uint8_t *actual = download_outputs(scene);
    if (!actual)
        return false;
    *difference = difference_of(scene, actual, expected);
    free(actual);
    return true;
}

/* Two integers that are each less than a code from the truth differ by at most one. Two floats
 * may each be off by 1/1024 of full scale, and halves by their rounding too. */
static double tolerance(const yf_format_info *info)
{
    if (!is_float(info))
        return ldexp(1, 8 - info->depth);
    return 255 * (2.0 / 1024 + (info->dtype == YF_DTYPE_F16 ? 1.0 / 2048 : 0));
}

/* Runs one set of `timed` again, on a scene that has its pitches and lies in host memory. */
static bool convert_on_host(struct scene *host, struct scene *timed, int set, yf_context *portable)
{
    if (!scene_open(host, timed->work, portable, NULL, 0))
        return false;
    host->sources.pitch = timed->sources.pitch;
    host->sources.stride = timed->sources.stride;
    host->outputs.pitch = timed->outputs.pitch;
    host->outputs.stride = timed->outputs.stride;
    const size_t bytes = host->sources.count * host->sources.stride;
    host->sources.data = scene_alloc(host, bytes);
    host->outputs.data = scene_alloc(host, host->outputs.count * host->outputs.stride);
    if (!host->sources.data || !host->outputs.data)
        return false;
    scene_set_matrix(host, timed->sources.image.matrix);
    if (!scene_copy(timed, host->sources.data, timed->sources.data + set * bytes, bytes))
        return scene_fail(host, "%s", timed->error.message);
    return scene_convert(host, 0);
}

bool check_against_portable(struct scene *scene, int set, struct difference *difference)
{
    yf_context *portable = yf_open(&(yf_options){.device = "cpu:c"}, &scene->error);
    if (!portable)
        return false;
    struct scene host;
    const bool ok = convert_on_host(&host, scene, set, portable)
                        ? compare_outputs(scene, host.outputs.data, difference)
                        : scene_fail(scene, "cpu:c: %s", host.error.message);
    scene_close(&host);
    yf_close(portable);
    if (ok && difference->largest > tolerance(yf_format_describe(scene->work->dst.format)))
        return scene_fail(scene, "differs from cpu:c by up to %.3g codes, %.3g on average",
                          difference->largest, difference->mean);
    return ok;
}
