/* Rows and cells of text, as people type them and spreadsheets save them. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include <stdbool.h>
#include <stdint.h>

enum { LONGEST_ROW = 4096 };

struct table {
    const char *path; /* for messages */
    char *text;       /* all of it */
    char *rest;
    int64_t line, next_line; /* on which the last row began and the next will, from 1 */
};

struct cells {
    int count; /* without the empty ones at the end */
    const char *each[LONGEST_ROW + 1];
    char text[LONGEST_ROW + 1];
};

/* Reads a file, or "-" for standard input. Free `text` either way. These two return 0, or an exit
 * status after printing why. */
int read_table(const char *name, struct table *table);

/* `*row` becomes NULL at the end. A row ends in LF, CR or both, unless that is within quotes. */
int next_row(struct table *table, char **row);

/* What parts the cells of a row: a semicolon, a tab, a comma, a bar, or else a space, which stands
 * for any run of blanks. */
char separator_of(const char *row);

/* The cells lose their quotes, and the blanks around them. */
void split_row(const char *row, char separator, struct cells *cells);

#endif
