/* Guessing which word was meant. */
#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include <yuvfuse/settings.h>

enum { LONGEST = 40, SHORTEST_STEM = 3 };

static int least(int a, int b) { return a < b ? a : b; }

/* Case, and the choice between "-" and "_", make no difference. */
static int folded(char letter) { return letter == '_' ? '-' : tolower((unsigned char)letter); }

/* The fewest letters to insert, delete, replace or swap with a neighbour. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[LONGEST + 1][LONGEST + 1];
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            cost[i][j] = i + j;
            if (!i || !j)
                continue;
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
            if (i > 1 && j > 1 && folded(a[i - 1]) == folded(b[j - 2]) &&
                folded(a[i - 2]) == folded(b[j - 1]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

/* Lower is likelier; LONGEST and more is no match. A slip of one letter comes first, and then a
 * word with more after it or before it, as "yolov8" is for "yolo", the longest first. */
static int remoteness(const char *word, const char *known)
{
    const int length = (int)strlen(word), known_length = (int)strlen(known);
    if (length > LONGEST || known_length > LONGEST)
        return LONGEST;
    const int distance = edit_distance(word, length, known, known_length);
    const int shared = least(length, known_length);
    const bool is_part =
        !edit_distance(word, shared, known, shared) ||
        !edit_distance(word + length - shared, shared, known + known_length - shared, shared);
    if (distance <= 1 && shared > distance)
        return distance;
    if (is_part && shared >= SHORTEST_STEM)
        return 2 + (LONGEST - shared) / 2;
    return distance <= shared / 3 ? LONGEST / 2 + 2 + distance : LONGEST;
}

const char *yf_suggest(const char *word, const char *const *words, size_t count)
{
    const char *best = NULL;
    int best_remoteness = LONGEST;
    for (size_t i = 0; word && i < count; i++) {
        const int own = remoteness(word, words[i]);
        if (own < best_remoteness) {
            best = words[i];
            best_remoteness = own;
        }
    }
    return best;
}
