#include "items.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "files.h"
#include "messages.h"

enum { LONGEST_LINE = 4096, MOST_QUOTED = 60 };

static const char BLANKS[] = " \t";
static const char BOM[] = "\xef\xbb\xbf"; /* with which spreadsheets begin a CSV file */

static char *past_blanks(char *text) { return text + strspn(text, BLANKS); }

/* A comment needs its space, or a spreadsheet's #N/A would drop the line unnoticed. */
static void drop_comment(char *text)
{
    char *hash = strchr(text, '#');
    if (hash && strchr("# \t", hash[1]))
        *hash = '\0';
}

/* A number, perhaps in quotes. Returns its end, or NULL. */
static char *read_cell(char *text, float *value)
{
    const bool is_quoted = *text == '"';
    char *end = NULL;
    *value = strtof(text + is_quoted, &end);
    return end == text + is_quoted || (is_quoted && *end != '"') ? NULL : end + is_quoted;
}

/* Returns how many numbers the line has, or UNSET if it has anything else. One separator serves the
 * whole line, so that neither a decimal comma nor an empty cell can pass for another list. */
static int parse_line(char *text, struct item *item)
{
    char *end = NULL;
    if (strchr(text, ':')) {
        errno = 0;
        item->frame = strtoll(text, &end, 10);
        if (end == text || errno || *past_blanks(end) != ':' || item->frame < 0)
            return UNSET;
        text = past_blanks(end) + 1;
    }
    const char *separator = strpbrk(text, ",;");
    int count = 0;
    while (text[strspn(text, " \t,;")]) {
        end = count < 9 ? read_cell(past_blanks(text), &item->values[count++]) : NULL;
        if (!end)
            return UNSET;
        text = past_blanks(end);
        if (*text && (separator ? *text++ != *separator : text == end))
            return UNSET;
    }
    return count == 0 && item->frame != UNSET ? UNSET : count;
}

static int add_line(struct item_list *list, char *text, const char *path, long long line)
{
    const bool are_boxes = list->kind == YF_ITEM_BOX;
    struct item item = {UNSET, line, .values[8] = 1};
    drop_comment(text);
    const int count = parse_line(text, &item);
    if (count == 0)
        return 0;
    if (are_boxes ? count != 4 : count != 6 && count != 9)
        return failure(
            "%s, line %lld: expected [FRAME:] %s, with . as the decimal point and either "
            "spaces or commas between, not '%.*s'",
            path, line, are_boxes ? "X0 Y0 X1 Y1" : "and 6 or 9 numbers", MOST_QUOTED, text);
    if (list->count && (item.frame == UNSET) != (list->items[0].frame == UNSET))
        return failure("%s, line %lld: every line must name its frame, or none", path, line);
    if (count == 9)
        list->kind = YF_ITEM_PERSPECTIVE;

    struct item *items = grown_by_one(list->items, list->count, sizeof item);
    if (!items)
        return failure("%s: out of memory", path);
    list->items = items;
    items[list->count++] = item;
    return 0;
}

/* Lines end in LF, CR or both. Their length is bounded, since the file may be anything. */
static int add_lines(struct item_list *list, FILE *file, const char *path)
{
    char text[LONGEST_LINE + 1];
    int status = 0, byte = 0;
    for (long long line = 1; !status && byte != EOF; line++) {
        const bool follows_return = byte == '\r';
        size_t length = 0;
        if ((byte = getc(file)) == '\n' && follows_return)
            byte = getc(file);
        for (; byte > 0 && byte != '\n' && byte != '\r' && length < LONGEST_LINE; byte = getc(file))
            text[length++] = (char)byte;
        text[length] = '\0';
        if (byte == 0)
            return failure("%s: it has a zero byte, as UTF-16 does; save it as UTF-8 text", path);
        if (byte != EOF && byte != '\n' && byte != '\r')
            return failure("%s, line %lld: it is longer than %d bytes", path, line, LONGEST_LINE);
        status = add_line(list, text + (strncmp(text, BOM, 3) == 0 ? 3 : 0), path, line);
    }
    return status;
}

static int by_frame(const void *first, const void *second)
{
    const struct item *a = first, *b = second;
    const int64_t difference = a->frame != b->frame ? a->frame - b->frame : a->line - b->line;
    return (difference > 0) - (difference < 0);
}

int read_items(const char *name, bool are_boxes, struct item_list *list)
{
    *list = (struct item_list){.kind = are_boxes ? YF_ITEM_BOX : YF_ITEM_AFFINE};
    FILE *file = is_pipe_name(name) ? stdin : fopen(name, "r");
    const char *path = file == stdin ? "standard input" : name;
    if (!file)
        return failure("%s: %s", path, strerror(errno));
    int status = add_lines(list, file, path);
    if (!status && (ferror(file) || !list->count))
        status = failure("%s: %s", path, ferror(file) ? strerror(errno) : "no line has numbers");
    if (file != stdin)
        fclose(file);
    if (list->items)
        qsort(list->items, list->count, sizeof *list->items, by_frame);
    return status;
}

static size_t count_before(const struct item_list *list, int64_t frame)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (list->items[middle].frame < frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct item_list items_of_frame(const struct item_list *list, int64_t frame)
{
    if (list->items[0].frame == UNSET)
        return *list;
    const size_t first = count_before(list, frame);
    return (struct item_list){list->items + first, count_before(list, frame + 1) - first,
                              list->kind};
}

yf_job item_job(const yf_job *job, yf_item_kind kind, const struct item *item)
{
    yf_job own = *job;
    if (kind != YF_ITEM_BOX) {
        for (int i = 0; i < 9; i++)
            own.warp.matrix[i] = item->values[i];
        return own;
    }
    int32_t edges[4];
    own.crop = yf_make_rect(0, 0, 0, 0);
    for (int i = 0; i < 4; i++) {
        if (!(fabsf(item->values[i]) < 1e9F))
            return own;
        edges[i] = (int32_t)floorf(item->values[i] + 0.5F);
    }
    own.crop = yf_make_rect(edges[0], edges[1], edges[2] - edges[0], edges[3] - edges[1]);
    return own;
}
