#include "plan/fields.h"

static yf_field field_to_read(const yf_job *job, bool mixes_rows)
{
    if (job->src.field)
        return job->src.field;
    switch (job->deinterlace) {
    case YF_DEINTERLACE_FIRST:
        return YF_FIRST_FIELD;
    case YF_DEINTERLACE_SECOND:
        return YF_SECOND_FIELD;
    case YF_DEINTERLACE_AUTO:
        return mixes_rows && job->dst.fields == YF_PROGRESSIVE ? YF_FIRST_FIELD : YF_WHOLE_FRAME;
    default:
        return YF_WHOLE_FRAME;
    }
}

int32_t yf_rows_to_read(const yf_job *job, bool mixes_rows)
{
    const yf_field field = field_to_read(job, mixes_rows);
    if (job->src.fields == YF_PROGRESSIVE || field == YF_WHOLE_FRAME)
        return YF_ALL_ROWS;
    const bool is_top = (field == YF_FIRST_FIELD) == (job->src.fields == YF_TOP_FIELD_FIRST);
    /* A frame can be so low that some plane has no odd row. */
    const bool has_bottom =
        job->src.height > 1 << yf_format_describe(job->src.format)->chroma_shift_y;
    return is_top || !has_bottom ? YF_EVEN_ROWS : YF_ODD_ROWS;
}

void yf_confine_to_field(const yf_job *job, int32_t rows, yf_pass *pass, yf_framing *framing)
{
    framing->rows = rows;
    for (int p = 0; p < 3; p++)
        pass->src.pitch[p] *= 2;
    for (int grid = 0; grid < 2; grid++)
        framing->last[grid][1] = (framing->last[grid][1] - (rows == YF_ODD_ROWS)) / 2;
    /* Where the height is 2 more than a multiple of 4, the last odd row has no chroma to repeat. */
    if (framing->src_shift[1] &&
        (job->chroma == YF_CHROMA_REPEAT || job->filter == YF_FILTER_NEAREST))
        framing->last[0][1] = yf_min(framing->last[0][1], 2 * framing->last[1][1] + 1);
}
