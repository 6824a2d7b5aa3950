/* A user's text as messages quote it, so that a huge one cannot crowd out what is wrong with it. */
#ifndef YF_QUOTE_H
#define YF_QUOTE_H

#include <stdio.h>

enum { YF_LONGEST_QUOTE = 80 };

typedef struct yf_quote {
    char text[YF_LONGEST_QUOTE + sizeof "..."];
} yf_quote;

static inline yf_quote yf_quote_of(const char *text)
{
    int length = 0;
    while (length < YF_LONGEST_QUOTE && text[length])
        length++;
    while (length && (text[length] & 0xc0) == 0x80) /* within a UTF-8 character */
        length--;
    yf_quote quote;
    snprintf(quote.text, sizeof quote.text, "%.*s%s", length, text, text[length] ? "..." : "");
    return quote;
}

/* The start of `given`, which lasts until the end of the statement. */
#define YF_QUOTE(given) (yf_quote_of(given).text)

#endif
