#include "columns.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "request.h"

enum { TWICE = -2, LONGEST_NAME = 31 };

/* "x1" is the right edge beside "x0", and the left one beside "x2". */
enum role { LOW, HIGH, NUMBER_ONE, CENTER, SIZE, ROLES };

static const char *const box_names[ROLES][2] = {
    [LOW] = {" x0 x xmin minx left xtl xleft startx xstart ",
             " y0 y ymin miny top ytl ytop starty ystart "},
    [HIGH] = {" x2 xmax maxx right xbr xright endx xend ",
              " y2 ymax maxy bottom ybr ybottom endy yend "},
    [NUMBER_ONE] = {" x1 ", " y1 "},
    [CENTER] = {" cx xc xcenter xcentre centerx centrex ",
                " cy yc ycenter ycentre centery centrey "},
    [SIZE] = {" w width ", " h height "},
};
static const char FRAME_NAMES[] =
    " frame frames frameid frameidx frameindex frameno framenr framenum framenumber ";
static const char MOMENT_NAMES[] =
    " t time times timestamp seconds pts image imageid imagename img picture file filename ";

struct name {
    char text[LONGEST_NAME + 1];
};

/* "BBox X_min (px)" becomes "xmin". */
static struct name plain_name(const char *cell)
{
    struct name whole = {0}, name;
    for (size_t length = 0; *cell && !strchr("([", *cell) && length < LONGEST_NAME; cell++)
        if (isascii(*cell) && isalnum(*cell))
            whole.text[length++] = (char)tolower(*cell);
    const char *start = whole.text + !strncmp(whole.text, "bbox", 4);
    start += strncmp(start, "box", 3) == 0 ? 3 : 0;
    start += strncmp(start, "bb", 2) == 0 ? 2 : 0;
    snprintf(name.text, sizeof name.text, "%s", start);
    return name;
}

/* The cell that has one of `names`, or UNSET, or TWICE. */
static int find_column(const struct cells *cells, const char *names)
{
    int found = UNSET;
    for (int i = 0; i < cells->count; i++) {
        char word[LONGEST_NAME + 3];
        snprintf(word, sizeof word, " %s ", plain_name(cells->each[i]).text);
        if (strstr(names, word))
            found = found == UNSET ? i : TWICE;
    }
    return found;
}

/* Two edges win over a size, which beside them is often that of the whole picture. */
static enum header read_axis(const struct cells *cells, int axis, struct columns *columns)
{
    int at[ROLES], named = 0;
    for (int role = 0; role < ROLES; role++) {
        at[role] = find_column(cells, box_names[role][axis]);
        named += at[role] != UNSET;
    }
    if (at[NUMBER_ONE] != UNSET && at[LOW] != UNSET && at[HIGH] != UNSET)
        return HEADER_AMBIGUOUS;
    if (at[NUMBER_ONE] != UNSET)
        at[at[LOW] == UNSET ? LOW : HIGH] = at[NUMBER_ONE];

    enum span span = at[HIGH] != UNSET ? SPAN_EDGES : SPAN_EDGE_AND_SIZE;
    span = at[LOW] != UNSET ? span : SPAN_CENTER_AND_SIZE;
    const int first = at[span == SPAN_CENTER_AND_SIZE ? CENTER : LOW];
    const int second = at[span == SPAN_EDGES ? HIGH : SIZE];
    columns->spans[axis] = span;
    columns->values[axis] = first;
    columns->values[axis + 2] = second;
    if (first == UNSET || second == UNSET)
        return named ? HEADER_INCOMPLETE : NO_HEADER;
    return first == TWICE || second == TWICE ? HEADER_AMBIGUOUS : HEADER;
}

static enum header read_box(const struct cells *cells, struct columns *columns)
{
    const enum header x = read_axis(cells, 0, columns), y = read_axis(cells, 1, columns);
    columns->value_count = 4;
    if (x == HEADER_AMBIGUOUS || y == HEADER_AMBIGUOUS)
        return HEADER_AMBIGUOUS;
    return x == y ? x : HEADER_INCOMPLETE;
}

/* The elements are "a" to "i", or a letter with digits such as "m00" and "h11". Either way their
 * names sort in the order of rows. */
static enum header read_matrix(const struct cells *cells, struct columns *columns)
{
    for (int i = 0; i < cells->count; i++) {
        const struct name name = plain_name(cells->each[i]);
        const char *digits = name.text + 1;
        if (!isalpha(name.text[0]) || digits[strspn(digits, "0123456789")] ||
            (!*digits && name.text[0] > 'i'))
            continue;
        if (columns->value_count == 9)
            return HEADER_AMBIGUOUS;
        int at = columns->value_count++;
        for (; at > 0; at--) {
            const struct name before = plain_name(cells->each[columns->values[at - 1]]);
            if (!strcmp(before.text, name.text) || (*digits && before.text[0] != name.text[0]))
                return HEADER_AMBIGUOUS;
            if (strcmp(before.text, name.text) < 0)
                break;
            columns->values[at] = columns->values[at - 1];
        }
        columns->values[at] = i;
    }
    if (columns->value_count == 6 || columns->value_count == 9)
        return HEADER;
    return columns->value_count ? HEADER_INCOMPLETE : NO_HEADER;
}

enum header read_header(const struct cells *cells, bool are_boxes, struct columns *columns)
{
    *columns = (struct columns){find_column(cells, FRAME_NAMES), UNSET};
    for (int i = cells->count - 1; i >= 0 && columns->frame == UNSET; i--) {
        const struct name name = plain_name(cells->each[i]);
        char word[LONGEST_NAME + 3];
        snprintf(word, sizeof word, " %s ", name.text);
        if (strstr(MOMENT_NAMES, word) || strstr(word, "frame") || strstr(word, "time"))
            columns->moment = i;
    }
    const enum header header = are_boxes ? read_box(cells, columns) : read_matrix(cells, columns);
    return header == HEADER && columns->frame == TWICE ? HEADER_AMBIGUOUS : header;
}
