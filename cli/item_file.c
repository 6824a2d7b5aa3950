#include "item_file.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "columns.h"
#include "messages.h"

enum { MOST_QUOTED = 60 };
enum mark { POINT, COMMA };

static const char DIGITS[] = "0123456789";
static const char A_VALUE[] = "a number, with no unit and no mark between thousands,";
static const char A_FRAME[] = "a frame's index, counted from 0,";

/* A row, kept for a message. */
struct place {
    int64_t line; /* 0 for none */
    const char *row;
};

struct parser {
    struct table table;
    struct item_list *list;
    bool are_boxes;
    struct cells cells;

    char separator; /* 0 until a header or a "sep=" line settles it for all rows */
    struct columns columns;
    int header_cells;    /* 0 without a header */
    const char *comment; /* the last one before the numbers, which may be their header */
    struct place title;  /* the first row of words before them, which only a header excuses */
    struct place unnamed_frame; /* the first row with one number more, and no header */
    char moment[MOST_QUOTED];

    /* The first use of each mark that must be decimal, and the first that could group thousands. */
    struct place decimal[2], doubtful[2];
    bool has_semicolons, has_whole_numbers;
};

static int refuse(const struct parser *p, struct place place, const char *expected)
{
    return failure("%s, line %lld: expected %s, not '%.*s'", p->table.path, (long long)place.line,
                   expected, MOST_QUOTED, place.row);
}

static int refuse_row(const struct parser *p, struct place place)
{
    return refuse(p, place,
                  p->are_boxes
                      ? "[FRAME:] X0 Y0 X1 Y1, or a header such as frame,label,x,y,w,h"
                      : "[FRAME:] and 6 or 9 numbers, or a header such as frame,a,b,c,d,e,f");
}

static int refuse_cell(const struct parser *p, struct place place, int index, const char *what)
{
    char expected[128];
    snprintf(expected, sizeof expected, "%s in cell %d", what, index + 1);
    return refuse(p, place, expected);
}

/* ---- Numbers ---- */

static bool read_frame(const char *cell, int64_t *frame)
{
    char *end = NULL;
    errno = 0;
    *frame = strtoll(cell, &end, 10);
    if (end != cell && (*end == '.' || *end == ',') &&
        strlen(end + 1) != 3) /* "7.0", not "7.000" */
        end += 1 + strspn(end + 1, "0");
    return end != cell && !*end && !errno && *frame >= 0;
}

static bool read_value(struct parser *p, struct place place, const char *cell, float *value)
{
    char text[LONGEST_ROW + 1], *end = NULL;
    char *mark = strpbrk(memcpy(text, cell, strlen(cell) + 1), ".,");
    const enum mark kind = mark && *mark == ',' ? COMMA : POINT;
    if (mark)
        *mark = '.';
    *value = strtof(text, &end);
    if (end == text || *end)
        return false;
    p->has_whole_numbers |= !mark;
    if (mark) {
        const bool could_group =
            strspn(mark + 1, DIGITS) == 3 && !mark[4] && fabsf(*value) >= 1 && fabsf(*value) < 100;
        struct place *first = could_group ? &p->doubtful[kind] : &p->decimal[kind];
        *first = first->line ? *first : place;
    }
    return true;
}

/* Semicolons go with decimal commas, and other separators with decimal points. The other mark is
 * believed only where it cannot be grouping thousands, as in "1,250" or "1.250". */
static int check_marks(const struct parser *p)
{
    const struct place point = p->doubtful[POINT].line ? p->doubtful[POINT] : p->decimal[POINT];
    const struct place comma = p->doubtful[COMMA].line ? p->doubtful[COMMA] : p->decimal[COMMA];
    if (point.line && comma.line)
        return refuse(p, point.line > comma.line ? point : comma,
                      "one decimal mark in the whole file, and no mark between thousands");
    const enum mark other = p->has_semicolons ? POINT : COMMA;
    if (p->doubtful[other].line && !p->decimal[other].line && p->has_whole_numbers && p->are_boxes)
        return refuse(p, p->doubtful[other],
                      "numbers that cannot be taken for thousands: leave out the mark between "
                      "thousands, or give four decimals");
    return 0;
}

/* ---- Rows ---- */

static int add_item(struct parser *p, const struct item *item, int value_count)
{
    struct item_list *list = p->list;
    if (list->count && (item->frame == UNSET) != (list->items[0].frame == UNSET))
        return failure("%s, line %lld: every line must name its frame, or none", p->table.path,
                       (long long)item->line);
    if (value_count == 9)
        list->kind = YF_ITEM_PERSPECTIVE;
    struct item *items = grown_by_one(list->items, list->count, sizeof *item);
    if (!items)
        return failure("%s: out of memory", p->table.path);
    list->items = items;
    items[list->count++] = *item;
    return 0;
}

static const char *cell_at(const struct cells *cells, int index)
{
    return index < cells->count ? cells->each[index] : "";
}

/* Rows that belong to different frames must not all be applied to every frame. */
static int check_moment(struct parser *p, struct place place)
{
    const char *moment = cell_at(&p->cells, p->columns.moment);
    if (!p->list->count)
        snprintf(p->moment, sizeof p->moment, "%s", moment);
    if (!strncmp(moment, p->moment, sizeof p->moment - 1))
        return 0;
    return failure("%s, line %lld: column %d tells frames apart, but none is named \"frame\"; add "
                   "one that counts them from 0",
                   p->table.path, (long long)place.line, p->columns.moment + 1);
}

/* A row with no numbers at all is an empty item, as for a frame in which nothing was found. */
static int add_named_row(struct parser *p, struct place place)
{
    const struct columns *columns = &p->columns;
    struct item item = {UNSET, place.line, .values[8] = 1};
    if (p->cells.count > p->header_cells)
        return refuse(p, place, "no more cells than the header has");
    if (columns->frame != UNSET && !read_frame(cell_at(&p->cells, columns->frame), &item.frame))
        return refuse_cell(p, place, columns->frame, A_FRAME);
    bool is_empty = columns->frame != UNSET;
    for (int i = 0; i < columns->value_count; i++)
        is_empty &= !*cell_at(&p->cells, columns->values[i]);
    for (int i = 0; i < columns->value_count && !is_empty; i++)
        if (!read_value(p, place, cell_at(&p->cells, columns->values[i]), &item.values[i]))
            return refuse_cell(p, place, columns->values[i], A_VALUE);
    for (int axis = 0; axis < 2 && p->are_boxes; axis++) {
        float *low = &item.values[axis], *high = &item.values[axis + 2];
        *low -= columns->spans[axis] == SPAN_CENTER_AND_SIZE ? *high / 2 : 0;
        *high += columns->spans[axis] == SPAN_EDGES ? 0 : *low;
    }
    if (columns->moment != UNSET && check_moment(p, place))
        return EXIT_FAILURE;
    return add_item(p, &item, columns->value_count);
}

static bool is_item_length(const struct parser *p, int count)
{
    return p->are_boxes ? count == 4 : count == 6 || count == 9;
}

/* With no header, one number more than an item takes is its frame. */
static int add_plain_row(struct parser *p, struct place place, int64_t frame)
{
    struct item item = {frame, place.line, .values[8] = 1};
    const bool has_frame = frame == UNSET && is_item_length(p, p->cells.count - 1);
    const int count = p->cells.count - has_frame;
    if (!is_item_length(p, count) || (has_frame && !read_frame(p->cells.each[0], &item.frame)))
        return refuse_row(p, place);
    for (int i = 0; i < count; i++)
        if (!read_value(p, place, p->cells.each[has_frame + i], &item.values[i]))
            return refuse_cell(p, place, has_frame + i, A_VALUE);
    if (has_frame && !p->unnamed_frame.line)
        p->unnamed_frame = place;
    return add_item(p, &item, count);
}

static void split(struct parser *p, const char *row)
{
    char separator = p->separator;
    if (!separator)
        separator = separator_of(row);
    if (!p->separator && separator == '\t') /* between bare numbers, tabs and spaces may mix */
        separator = strpbrk(row, DIGITS) == row + strspn(row, " \t\"+-.") ? ' ' : '\t';
    p->has_semicolons |= separator == ';';
    split_row(row, separator, &p->cells);
}

static enum header take_header(struct parser *p, const char *row)
{
    struct columns columns;
    split(p, row);
    const enum header header = read_header(&p->cells, p->are_boxes, &columns);
    if (header == HEADER) {
        p->columns = columns;
        p->header_cells = p->cells.count;
        p->title.line = 0;
    }
    return header;
}

/* A comment needs its space, or a spreadsheet's #N/A would drop the line unnoticed. Under a header
 * that is no comment itself, a label may hold one. */
static bool cut_comment(struct parser *p, char *row)
{
    char *hash = strchr(row, '#');
    const bool is_whole = hash == row + strspn(row, " \t");
    if (!hash || !strchr("# \t", hash[1]) || (!is_whole && p->separator && p->separator != ' '))
        return false;
    *hash = '\0';
    if (is_whole && hash[1] && !p->list->count && !p->header_cells)
        p->comment = hash + 2;
    return is_whole;
}

/* Returns what follows "FRAME:", or all of a row that has none. */
static const char *take_frame_prefix(const char *row, int64_t *frame)
{
    char *end = NULL;
    errno = 0;
    const int64_t number = strtoll(row, &end, 10);
    const char *colon = end + strspn(end, " \t");
    *frame = end != row && *colon == ':' && !errno && number >= 0 ? number : UNSET;
    return *frame == UNSET ? row : colon + 1;
}

/* Words before the first item are a header, or a title above one. */
static int add_words(struct parser *p, struct place place, bool *is_taken)
{
    const enum header header = take_header(p, place.row);
    if (header == HEADER_AMBIGUOUS && !p->header_cells)
        return refuse(p, place, "a header with only one column for the frame and for each number");
    if (header == HEADER && !p->separator)
        p->separator = separator_of(place.row);
    const bool is_title = header != HEADER && !p->list->count && !p->header_cells;
    if (is_title && (!p->title.line || header == HEADER_INCOMPLETE))
        p->title = place;
    *is_taken = header == HEADER || is_title;
    return 0;
}

static bool begins_with_number(const struct cells *cells)
{
    char *end = NULL;
    strtof(cells->each[0], &end);
    return end != cells->each[0] && strchr(",.", *end);
}

static int add_row(struct parser *p, char *row)
{
    const struct place place = {p->table.line, row};
    if (!strncmp(row + (*row == '"'), "sep=", 4) && !p->list->count) {
        p->separator = row[4 + (*row == '"')];
        return 0;
    }
    if (cut_comment(p, row) || !row[strspn(row, " \t,;\"")])
        return 0;
    int64_t frame = UNSET;
    const char *numbers = p->header_cells ? row : take_frame_prefix(row, &frame);
    split(p, numbers);
    if (frame == UNSET && p->cells.count && !begins_with_number(&p->cells)) {
        bool is_taken = false;
        const int status = add_words(p, place, &is_taken);
        if (status || (is_taken && (p->header_cells || !p->comment)))
            return status;
    }
    /* NumPy's savetxt writes its header as a comment. */
    const int count = p->cells.count;
    if (p->comment && frame == UNSET && !p->header_cells && take_header(p, p->comment) == HEADER &&
        p->header_cells != count)
        p->header_cells = 0;
    p->comment = NULL;
    split(p, numbers);
    if (p->title.line)
        return p->title.line == place.line ? 0 : refuse_row(p, p->title);
    return p->header_cells ? add_named_row(p, place) : add_plain_row(p, place, frame);
}

/* ---- The file ---- */

/* A score or a class beside the box, taken for a frame before it, leaves most boxes empty. */
static int check_unnamed_frame(const struct parser *p)
{
    size_t empty = 0;
    for (size_t i = 0; i < p->list->count; i++) {
        const float *box = p->list->items[i].values;
        empty += !(box[2] - box[0] >= 1 && box[3] - box[1] >= 1);
    }
    if (!p->are_boxes || !p->unnamed_frame.line || 2 * empty <= p->list->count)
        return 0;
    return refuse(p, p->unnamed_frame,
                  "FRAME X0 Y0 X1 Y1, or a header that names the five columns");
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
    struct parser p = {.list = list, .are_boxes = are_boxes};
    int status = read_table(name, &p.table);
    for (char *row; !status && !(status = next_row(&p.table, &row)) && row;)
        status = add_row(&p, row);
    if (!status && p.title.line)
        status = refuse_row(&p, p.title);
    if (!status && !list->count)
        status = failure("%s: no line has numbers", p.table.path);
    status = status ? status : check_marks(&p);
    status = status ? status : check_unnamed_frame(&p);
    free(p.table.text);
    if (list->items)
        qsort(list->items, list->count, sizeof *list->items, by_frame);
    return status;
}
