#include "metadata.h"

#include <stdio.h>
#include <string.h>

#include "json.h"
#include "messages.h"
#include "system/console.h"

enum { LONGEST_LINE = 4096 }; /* it has fewer than 50 numbers */

static void write_rect(FILE *file, const char *key, yf_rect rect)
{
    if (rect.is_set)
        json_numbers(file, ", ", key, (double[]){rect.x, rect.y, rect.width, rect.height}, 4);
}

static void print_line(FILE *file, const yf_frame *frame, const yf_job *job,
                       const struct item *item)
{
    json_number(file, "{", "input", frame->input);
    json_number(file, ", ", "frame", (double)frame->index);
    json_number(file, ", ", "time", frame->time);
    json_number(file, ", ", "duration", frame->duration);
    json_bool(file, ", ", "damaged", frame->is_damaged);
    if (frame->wall_time != 0) {
        json_number(file, ", ", "wall_time", frame->wall_time);
        json_number(file, ", ", "dropped", frame->dropped);
    }
    if (item)
        json_number(file, ", ", "line", (double)item->line);

    yf_transform transform;
    const yf_rect nowhere = yf_make_rect(-1, -1, 1, 1); /* the crop of a bad item */
    if (!(item && !memcmp(&job->crop, &nowhere, sizeof nowhere)) &&
        yf_job_transform(job, &transform, NULL) == YF_OK) {
        json_numbers(file, ", ", "source_size",
                     (double[]){transform.src_width, transform.src_height}, 2);
        write_rect(file, "crop", transform.crop);
        write_rect(file, "placed", transform.placed);
        if (!transform.map) { /* or else no matrix leads to the source */
            json_numbers(file, ", ", "to_output", transform.to_dst, 9);
            json_numbers(file, ", ", "to_source", transform.to_src, 9);
        }
    }
    fputs("}\n", file);
}

int write_metadata(yf_writer *writer, const yf_frame *frame, const yf_job *job,
                   const struct item *item)
{
    char line[LONGEST_LINE];
    FILE *file = yf_open_text(line, sizeof line);
    if (!file)
        return failure("out of memory");
    print_line(file, frame, job, item);
    fclose(file);
    yf_error error;
    return yf_write_text(writer, line, &error) ? library_failure(&error) : 0;
}
