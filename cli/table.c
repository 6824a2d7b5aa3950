#include "table.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "messages.h"
#include "system/console.h"
#include "system/quote.h"

static const char BLANKS[] = " \t";
static const char UTF8_BOM[] = "\xef\xbb\xbf";

static bool is_utf16(const char *text)
{
    return !strncmp(text, "\xff\xfe", 2) || !strncmp(text, "\xfe\xff", 2);
}

static int decode_utf16(struct table *table, size_t *size)
{
    char *text = calloc(*size + 1, 2);
    const int64_t result = text ? yf_from_utf16(table->text, *size, text) : -ENOMEM;
    free(table->text);
    table->text = text;
    *size = (size_t)result;
    return result >= 0
               ? 0
               : failure("%s: cannot read its UTF-16: %s", table->path, strerror((int)-result));
}

/* A zero byte ends the reading early, since the file may be anything, and endless. */
static bool read_all(FILE *file, char **text, size_t *size)
{
    for (size_t room = 1 << 14;; room *= 2) {
        char *grown = realloc(*text, room + 1);
        if (!grown)
            return false;
        *text = grown;
        *size += fread(grown + *size, 1, room - *size, file);
        grown[*size] = '\0';
        if (*size < room || (strlen(grown) < *size && !is_utf16(grown)))
            return !ferror(file);
    }
}

int read_table(const char *name, struct table *table)
{
    FILE *file = is_pipe_name(name) ? stdin : yf_open_stream(name, "r");
    *table = (struct table){file == stdin ? "standard input" : name, .next_line = 1};
    size_t size = 0;
    const bool is_read = file && read_all(file, &table->text, &size);
    const int cause = errno;
    if (file && file != stdin)
        fclose(file);
    if (!is_read)
        return failure("%s: %s", cause == ENAMETOOLONG ? YF_QUOTE(table->path) : table->path,
                       strerror(cause));
    if (is_utf16(table->text) && decode_utf16(table, &size))
        return EXIT_FAILURE;
    if (strlen(table->text) < size)
        return failure("%s: it has a zero byte, so it is not text; save it as CSV", table->path);
    table->rest = table->text;
    return 0;
}

/* The quote that closes the one at `quote`, or NULL. Two together stand for one. */
static const char *closing_quote(const char *quote)
{
    const char *at = strchr(quote + 1, '"');
    while (at && at[1] == '"')
        at = strchr(at + 2, '"');
    return at;
}

/* The first of `letters` that is not within a quoted cell, or the end of the text. */
static const char *find_unquoted(const char *text, const char *letters)
{
    const char *at = text;
    for (; *at && !strchr(letters, *at); at++) {
        const bool opens = *at == '"' && (at == text || strchr(" \t,;|", at[-1]));
        const char *end = opens ? closing_quote(at) : NULL;
        if (end && strchr(" \t,;|\r\n", end[1]))
            at = end;
    }
    return at;
}

int next_row(struct table *table, char **row)
{
    char *start = table->rest + (strncmp(table->rest, UTF8_BOM, 3) == 0 ? 3 : 0);
    const size_t length =
        *start == '#' ? strcspn(start, "\r\n") : (size_t)(find_unquoted(start, "\r\n") - start);
    char *end = start + length;
    *row = *start ? start : NULL;
    table->line = table->next_line++;
    for (const char *at = start; at < end; at++)
        table->next_line += *at == '\n';
    table->rest = end + (*end != '\0') + !strncmp(end, "\r\n", 2);
    *end = '\0';
    if (length > LONGEST_ROW)
        return failure("%s, line %lld: it is longer than %d bytes", table->path,
                       (long long)table->line, LONGEST_ROW);
    return 0;
}

char separator_of(const char *row)
{
    row += strspn(row, BLANKS);
    if (*find_unquoted(row, ";"))
        return ';';
    const char *tab = find_unquoted(row, "\t");
    const char *next = tab + strspn(tab, BLANKS);
    if (*next && *next != ',' && tab[-1] != ',') /* and not a blank beside a comma, or at the end */
        return '\t';
    if (*find_unquoted(row, ","))
        return ',';
    return *find_unquoted(row, "|") ? '|' : ' ';
}

void split_row(const char *row, char separator, struct cells *cells)
{
    const char *ends = separator == ' ' ? BLANKS : (char[]){separator, '\0'};
    const char *blanks = separator == '\t' ? " " : BLANKS;
    char *out = cells->text;
    cells->count = 0;
    for (int count = 1; *(row += strspn(row, blanks)); count++) {
        const char *end = find_unquoted(row, ends), *next = end + (*end != '\0');
        while (end > row && strchr(blanks, end[-1]))
            end--;
        if (end - row >= 2 && *row == '"' && end[-1] == '"') {
            row++;
            end--;
        }
        cells->each[count - 1] = memcpy(out, row, (size_t)(end - row));
        out += end - row;
        *out++ = '\0';
        cells->count = end > row ? count : cells->count;
        row = next;
    }
}
